export interface RateLimit {
  calls: number;
  perSeconds: number;
}

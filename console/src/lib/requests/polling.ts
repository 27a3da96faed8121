/** For a call that someone is sitting and waiting for. No event announces a call. */
export const QUICK_POLL_MS = 1_500;

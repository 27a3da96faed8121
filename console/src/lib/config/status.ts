import type { Reply } from '../api/types.ts';

export type GatewayStatus = Extract<Reply<'GET /api/config/status'>, { available: true }>;
export type GatewayProcess = GatewayStatus['processes'][number];

export const ROLES: Record<GatewayProcess['role'], string> = {
  all: 'API and worker',
  api: 'API',
  worker: 'Worker',
};

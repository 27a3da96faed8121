import type { RateLimit } from '../limits/model.ts';
import type { Source } from '../organization/names.ts';
import type { SpendCap } from '../spend/model.ts';
import type { ActionType } from '../tools/model.ts';

export const DEFAULT_APPROVAL_WAIT_SECONDS = 45;
export const MAX_APPROVAL_WAIT_SECONDS = 3_600;
export const AUTHORITY_LEVELS = ['allow', 'approve', 'deny'] as const;

/** Only ever tightens: `allow` leaves the decision to each tool's declaration. */
type Authority = Partial<Record<ActionType, (typeof AUTHORITY_LEVELS)[number]>>;

export interface Team {
  id: string;
  uid: string;
  source: Source;
  createdAt: string;
  name: string;
  /** Resource ids: the most that any of its agents can be given. */
  allowance: string[];
  spendCap?: SpendCap;
}

/** A program that a person signed in. It holds tokens in place of its agent's key. */
export interface SignedInClient {
  id: string;
  /** As the client states it. */
  name: string;
  redirectUri: string;
  /** The address that it signed in to, as it spelled it. */
  resource: string;
}

export interface Agent {
  id: string;
  /** Tells it from an earlier agent of the same name, whose approvals it must not collect. */
  uid: string;
  source: Source;
  createdAt: string;
  team: string;
  /** Resource ids, or `*` for the team's whole allowance and its owner's personal connectors. */
  policy: string[];
  /** The person whose personal agent it is. */
  owner?: string;
  authority: Authority;
  approvalWaitSeconds: number;
  spendCap?: SpendCap;
  rateLimit?: RateLimit;
  /** Whether `/mcp` lists a tool to search with, in place of every definition. */
  toolSearch?: boolean;
  keyHash: string;
  /** The key's last characters, to tell keys apart by. */
  keyHint: string;
  client?: SignedInClient;
}

export interface ToolSet {
  id: string;
  name: string;
  /** Tool ids. */
  tools: string[];
}

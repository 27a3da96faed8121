import type { Source } from '../organization/names.ts';
import type { SecretReference } from '../vault/secrets.ts';

export const DEFAULT_MAX_OUTPUT_TOKENS = 4_096;

/** A language model that agents may be granted, as `model:<id>`. */
export interface LanguageModel {
  id: string;
  uid: string;
  source: Source;
  createdAt: string;
  /** With no closing slash. */
  baseUrl: string;
  upstreamModel: string;
  apiKey?: SecretReference;
  /** Left out, the price is unknown. */
  microsPerMillionTokens?: Tokens;
  /** Under a spend cap, the limit that is given to a request that sets none. */
  maxOutputTokens?: number;
}

export interface Tokens {
  input: number;
  output: number;
}

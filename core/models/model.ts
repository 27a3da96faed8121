import type { SecretReference } from '../vault/secrets.ts';

/** A language model that agents may be granted, as `model:<id>`. Only the file declares one. */
export interface LanguageModel {
  id: string;
  /** With no closing slash. */
  baseUrl: string;
  upstreamModel: string;
  apiKey?: SecretReference;
  /** Left out, the price is unknown. */
  microsPerMillionTokens?: { input: number; output: number };
}

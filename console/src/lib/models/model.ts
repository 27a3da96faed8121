import type { Body, Reply } from '../api/types.ts';
import { cost, unbroken } from '../format.ts';
import { MICROS } from '../spend/limits.ts';

export type Model = Reply<'GET /api/models/{id}'>;

/** A model's form, with prices in whole units of currency. */
export interface ModelDraft {
  baseUrl: string;
  upstreamModel: string;
  /** Empty leaves the stored key alone. */
  key: string;
  removesKey: boolean;
  inputPrice: number | null;
  outputPrice: number | null;
  maxOutputTokens: number | null;
}

export function draftOf(model?: Model): ModelDraft {
  const prices = model?.micros_per_million_tokens;
  return {
    baseUrl: model?.base_url ?? '',
    upstreamModel: model?.upstream_model ?? '',
    key: '',
    removesKey: false,
    inputPrice: prices ? prices.input / MICROS : null,
    outputPrice: prices ? prices.output / MICROS : null,
    maxOutputTokens: model?.max_output_tokens ?? null,
  };
}

export function providerOf(draft: ModelDraft): Body<'POST /api/models/test'> {
  return {
    base_url: draft.baseUrl,
    upstream_model: draft.upstreamModel,
    api_key: draft.removesKey ? null : draft.key.trim() || undefined,
  };
}

export function settingsOf(draft: ModelDraft): Omit<Body<'POST /api/models'>, 'id'> {
  const { inputPrice: input, outputPrice: output } = draft;
  return {
    ...providerOf(draft),
    micros_per_million_tokens:
      input === null || output === null
        ? null
        : { input: Math.round(input * MICROS), output: Math.round(output * MICROS) },
    max_output_tokens: draft.maxOutputTokens,
  };
}

export function priceOf({ micros_per_million_tokens: prices }: Model): string {
  return prices
    ? [`${cost(prices.input)} in`, `${cost(prices.output)} out`].map(unbroken).join(', ')
    : 'No price';
}

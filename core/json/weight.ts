import type { Json, JsonObject } from './value.ts';

/** What any value weighs, beside the characters of its text. */
const VALUE_WEIGHT = 8;

/**
 * About the length of the value's text. Counting stops once it is over `limit`.
 * @param heavy gets the arrays and objects inside which that happened
 */
export function weightOf(value: Json | undefined, limit: number, heavy?: Set<Json>): number {
  if (typeof value === 'string') return VALUE_WEIGHT + value.length;
  let weight = VALUE_WEIGHT;
  if (typeof value !== 'object' || value === null) return weight;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && weight <= limit; index++)
      weight += weightOf(value[index], limit - weight, heavy);
  } else {
    for (const key in value) {
      weight += key.length + weightOf((value as JsonObject)[key], limit - weight, heavy);
      if (weight > limit) break;
    }
  }
  if (weight > limit) heavy?.add(value);
  return weight;
}

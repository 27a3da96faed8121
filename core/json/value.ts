/** A number that a double would change, kept as the digits that were sent. */
export interface RawNumber {
  readonly rawJSON: string;
}

export type Json = null | boolean | number | string | RawNumber | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

interface SourceTextAccess {
  rawJSON: (text: string) => RawNumber;
  isRawJSON: (value: unknown) => value is RawNumber;
}

// TypeScript's own library does not describe these two yet.
export const { rawJSON: rawNumber, isRawJSON: isRawNumber } = JSON as unknown as SourceTextAccess;

export function isObject(value: unknown): value is JsonObject {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return false;
  // The lookup spares nearly every object a call into the engine.
  return !('rawJSON' in value && isRawNumber(value));
}

export function objectOrEmpty(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function textOrNothing(value: Json | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

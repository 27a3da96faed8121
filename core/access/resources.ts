import { z } from 'zod';

export const EVERYTHING = '*';

const RESOURCE_ID = /^(?:tool:[^/\s]+\/.+|connector:[^/\s]+|toolset:\S+|model:\S+)$/;
const FORMS = 'tool:<connector>/<tool>, connector:<connector>, toolset:<id> or model:<id>';

export const allowanceEntry = z.string().max(400).regex(RESOURCE_ID, `Write ${FORMS}`);

export const policyEntry = z
  .string()
  .max(400)
  .refine((entry) => entry === EVERYTHING || RESOURCE_ID.test(entry), `Write *, ${FORMS}`);

export function toolResource(toolId: string): string {
  return `tool:${toolId}`;
}

export function connectorResource(connector: string): string {
  return `connector:${connector}`;
}

export function modelResource(model: string): string {
  return `model:${model}`;
}

/** The connector that a resource id names, whole or by one of its tools. */
export function connectorOf(resource: string): string | undefined {
  return /^(?:tool|connector):([^/]+)/.exec(resource)?.[1];
}

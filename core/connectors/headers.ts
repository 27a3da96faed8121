import { HTTP_TOKEN } from '../protocol/mirrored-headers.ts';

const MAX_HEADERS = 32;
const MAX_NAME_LENGTH = 128;
const MAX_VALUE_LENGTH = 8_192;

const RESERVED =
  /^(accept|accept-encoding|connection|content-(encoding|length|type)|expect|host|keep-alive|last-event-id|mcp-(method|name|param-.*|protocol-version|session-id)|te|trailer|transfer-encoding|upgrade)$/i;
const ALWAYS_SECRET = /^(authorization|proxy-authorization|cookie)$/i;
const LOOKS_SECRET =
  /auth|token|key|secret|passw|credential|cookie|signature|bearer|^(pwd|pat|sig|jwt)$/i;

export function looksSecret(name: string): boolean {
  return LOOKS_SECRET.test(name);
}

export function isAlwaysSecret(name: string): boolean {
  return ALWAYS_SECRET.test(name);
}

/** @returns a sentence for each name that cannot be sent, by its place in the list */
export function headerNameFaults(names: string[]): Map<number, string> {
  const faults = new Map<number, string>();
  const seen = new Map<string, string>();
  for (const [index, name] of names.entries()) {
    const twin = seen.get(name.toLowerCase());
    seen.set(name.toLowerCase(), name);
    const fault = nameFault(name, index, twin);
    if (fault) faults.set(index, fault);
  }
  return faults;
}

function nameFault(name: string, index: number, twin: string | undefined): string | undefined {
  if (index === MAX_HEADERS)
    return `A connector may have at most ${MAX_HEADERS} headers; remove some.`;
  if (name.length > MAX_NAME_LENGTH)
    return `A header name is over the limit of ${MAX_NAME_LENGTH} characters; shorten it.`;
  if (!HTTP_TOKEN.test(name))
    return 'A header name has an unsupported character; use letters, digits and "-".';
  if (RESERVED.test(name)) return `Header ${name} is reserved, because Sluice sets it; remove it.`;
  if (twin)
    return `Header ${name} is a duplicate of ${twin}, since case does not matter; keep one.`;
  return undefined;
}

/** The sentence never holds the value, which may be a secret. */
export function headerValueFault(name: string, value: string): string | undefined {
  if (value === '') return `Header ${name} has an empty value; give it one or remove it.`;
  if (value.length > MAX_VALUE_LENGTH)
    return `The value of header ${name} is over the size limit of 8 KiB; shorten it.`;
  if (/[^\t -~]/.test(value))
    return `The value of header ${name} has an unsupported character; use printable ASCII on one line.`;
  return undefined;
}

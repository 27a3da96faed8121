import { goto } from '$app/navigation';
import { parseJson } from '../../../../core/json/parse.ts';
import { signInAddress } from '../session.ts';
import type { Input, Reply, RouteKey } from './types.ts';

interface ProblemBody {
  code: string;
  detail: string;
  errors?: { field: string; message: string }[];
}

export class ApiError extends Error {
  /** Zero when Sluice did not answer. */
  readonly status: number;
  readonly code: string;
  /** Messages by the path of the field, as in `headers.0.name`. */
  readonly fields: Partial<Record<string, string>>;

  constructor(status: number, { code, detail, errors = [] }: ProblemBody) {
    super(detail);
    this.status = status;
    this.code = code;
    this.fields = Object.fromEntries(errors.map(({ field, message }) => [field, message]));
  }
}

interface AnyInput {
  params?: Record<string, string>;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  signal?: AbortSignal;
}

/** The one door to the admin API, keyed like its contract. It throws an `ApiError`. */
export function api<Key extends RouteKey>(
  key: Key,
  ...input: object extends Input<Key> ? [Input<Key>?] : [Input<Key>]
): Promise<Reply<Key>> {
  return send(key, input[0]) as Promise<Reply<Key>>;
}

/** `api` without its types, for code that is generic over routes. */
export async function send(key: RouteKey, input: object = {}): Promise<unknown> {
  const { body, signal, ...address }: AnyInput = input;
  const [method, path = ''] = key.split(' ');
  const response = await fetch(addressOf(path, address), {
    method,
    signal,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, {
      code: 'no_answer',
      detail: 'Sluice did not answer. Check that it is running, then try again.',
    });
  });
  if (response.status === 204) return undefined;
  if (response.ok) return parseJson(await response.text());

  const error = new ApiError(response.status, await problemOf(response));
  if (error.code === 'unauthenticated' && location.pathname !== '/sign-in')
    void goto(signInAddress(location));
  throw error;
}

function addressOf(path: string, { params = {}, query = {} }: AnyInput): URL {
  const filled = path.replace(/\{(\w+)\}/g, (_, name: string) =>
    encodeURIComponent(params[name] ?? ''),
  );
  const url = new URL(filled, location.origin);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== '') url.searchParams.set(name, String(value));
  }
  return url;
}

async function problemOf(response: Response): Promise<ProblemBody> {
  if (response.headers.get('content-type')?.includes('problem+json'))
    return response.json() as Promise<ProblemBody>;
  return {
    code: 'no_answer',
    detail: `Something in front of Sluice answered with HTTP ${response.status}.`,
  };
}

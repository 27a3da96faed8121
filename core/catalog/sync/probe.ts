// Asks a listed server, with no credential, how it wants to be connected.
import { describeAuthorization } from '../../oauth/discovery.ts';
import { OAuthFailure } from '../../oauth/failure.ts';
import type { Outbound } from '../../outbound/outbound.ts';
import { retryAfterMs } from '../../outbound/retry-after.ts';
import { USER_AGENT } from '../../protocol/messages.ts';
import type { Endpoint } from '../../upstream/exchange.ts';
import { slashRedirect } from '../../upstream/discover.ts';
import { UpstreamFailure } from '../../upstream/failure.ts';
import { greet, greetLegacy, timeLeftOf } from '../../upstream/handshake.ts';
import { hasFixedAddress, type Item, type LeftOut, type RemoteRecipe } from '../model.ts';
import { BEARER_TOKEN } from '../sources/inputs.ts';

const PROBE_TIMEOUT_MS = 10_000;
const MAX_ADDRESSES = 3;
const DEFAULT_WAIT_MS = 5_000;
/** What a server that speaks only SSE, or only the newest revision, says to `initialize`. */
const OTHER_DIALECT = new Set([400, 404, 405]);

type Finding = { recipes: RemoteRecipe[] } | { leftOut: LeftOut } | { waitMs: number };
export type Settled = { answered: boolean } & ({ item: Item } | { leftOut: LeftOut });
export type Verdict = Settled | { waitMs: number };

/** The first address that works is kept. With none, an item's other ways still list it. */
export async function probeItem(outbound: Outbound, item: Item): Promise<Verdict> {
  const refusals: LeftOut[] = [];
  for (const recipe of item.recipes.filter(hasFixedAddress).slice(0, MAX_ADDRESSES)) {
    const finding = await probeAddress(outbound, recipe);
    if ('waitMs' in finding) return finding;
    if ('recipes' in finding)
      return {
        answered: true,
        item: { ...item, recipes: [...finding.recipes, ...unprobed(item)] },
      };
    refusals.push(finding.leftOut);
  }
  const telling = refusals.find(({ reason }) => reason !== 'down');
  return withoutAddresses(item, telling ?? refusals[0] ?? { reason: 'down' });
}

export function withoutAddresses(item: Item, leftOut: LeftOut): Settled {
  const recipes = unprobed(item);
  const answered = leftOut.reason !== 'down';
  return recipes.length > 0 ? { answered, item: { ...item, recipes } } : { answered, leftOut };
}

function unprobed(item: Item): Item['recipes'] {
  return item.recipes.filter((recipe) => !hasFixedAddress(recipe));
}

/** Registries often call a Streamable HTTP server "sse", so that label is not used. */
async function shakeHands(endpoint: Endpoint): Promise<void> {
  const timeLeft = timeLeftOf(PROBE_TIMEOUT_MS);
  const { session } = await greetLegacy(endpoint, 'http', timeLeft).catch(
    (failure: UpstreamFailure) => {
      const { kind, reply } = failure;
      if (reply ? !OTHER_DIALECT.has(reply.status) : kind !== 'protocol') throw failure;
      return greet(endpoint, 'auto', timeLeft);
    },
  );
  session.close();
}

async function probeAddress(
  outbound: Outbound,
  recipe: RemoteRecipe,
  mayFlip = true,
): Promise<Finding> {
  const url = new URL(recipe.url);
  try {
    await shakeHands({ url, headers: USER_AGENT, dispatcher: outbound.dispatcher('public') });
    // Many servers greet anyone, and ask for the key that they declare only in a call.
    const isOpen = !recipe.fields.some((field) => field.required);
    return { recipes: [isOpen ? { ...recipe, way: 'open' } : recipe] };
  } catch (failure) {
    if (!(failure instanceof UpstreamFailure)) throw failure;
    const flipped = mayFlip && slashRedirect(url, failure);
    if (flipped) return probeAddress(outbound, { ...recipe, url: flipped.href }, false);
    const { status, headers } = failure.reply ?? {};
    if (failure.kind === 'unauthorized')
      return probeAuthorization(outbound, recipe, headers?.['www-authenticate']?.toString());
    const waitMs = retryAfterMs(headers?.['retry-after']);
    if (status === 429 || waitMs !== undefined) return { waitMs: waitMs ?? DEFAULT_WAIT_MS };
    return { leftOut: { reason: 'down', detail: failure.message } };
  }
}

async function probeAuthorization(
  outbound: Outbound,
  recipe: RemoteRecipe,
  challenge: string | undefined,
): Promise<Finding> {
  const declared = recipe.fields.some((field) => field.secret) ? [insisting(recipe)] : [];
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  const server = { url: new URL(recipe.url), trust: 'public', challenge, signal } as const;
  const orLeftOut = (leftOut: LeftOut) =>
    declared.length > 0 ? { recipes: declared } : { leftOut };
  try {
    const offer = await describeAuthorization(outbound, server);
    if (!offer) return { recipes: declared.length > 0 ? declared : [withToken(recipe)] };
    if (!offer.dynamicRegistration) return orLeftOut({ reason: 'oauth_without_registration' });
    return { recipes: [{ way: 'oauth', url: recipe.url, headers: [], fields: [] }, ...declared] };
  } catch (failure) {
    if (!(failure instanceof OAuthFailure)) throw failure;
    if (failure.retryAfterMs !== undefined) return { waitMs: failure.retryAfterMs };
    const reason = failure.kind === 'unusable' ? 'oauth_without_registration' : 'down';
    return orLeftOut({ reason, detail: failure.message });
  }
}

/** The server refuses strangers, so its one secret is needed, whatever the entry says. */
function insisting(recipe: RemoteRecipe): RemoteRecipe {
  if (recipe.fields.filter((field) => field.secret).length > 1) return recipe;
  const fields = recipe.fields.map((field) =>
    field.secret ? { ...field, required: true } : field,
  );
  return { ...recipe, fields };
}

function withToken(recipe: RemoteRecipe): RemoteRecipe {
  const others = recipe.headers.filter(({ name }) => name.toLowerCase() !== 'authorization');
  return {
    ...recipe,
    way: 'token',
    headers: [...BEARER_TOKEN.headers, ...others],
    fields: [...BEARER_TOKEN.fields, ...recipe.fields],
  };
}

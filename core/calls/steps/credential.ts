import { askForAccount } from '../../accounts/ask.ts';
import { secretsOfGrant } from '../../connectors/credentials.ts';
import { challengeOf, refusesCredential } from '../../connectors/probe.ts';
import { type Grant, usesOAuth, usesOwnAccounts } from '../../oauth/model.ts';
import type { Services } from '../../services.ts';
import { UpstreamFailure } from '../../upstream/failure.ts';
import { Mask } from '../../vault/mask.ts';
import type { Call, Step } from '../call.ts';
import { type Ending, refusal } from '../ending.ts';

/** Stands before the approval, so that nobody is asked to decide a call that could not be sent. */
export const requireAccount: Step = (call, { grants, settings }) => {
  const { connector } = call.target;
  if (!usesOwnAccounts(connector)) return undefined;
  const { owner } = call.agent;
  const ask = (grant?: Grant) => {
    if (grant && !grant.expired) return undefined;
    return askForAccount(call, settings.publicUrl, grant ? 'expired' : 'none');
  };
  if (owner === undefined) return ask();
  // They may have connected it a moment ago, on another replica.
  return ask(grants.held(connector, owner)) && grants.read(connector, owner).then(ask);
};

/** It waits only when an OAuth token has expired, which the renewal workflow normally prevents. */
export const prepareCredential: Step = (call, services) => {
  const { connector } = call.target;
  const isOwn = usesOwnAccounts(connector);
  const person = isOwn ? call.agent.owner : undefined;
  if (isOwn && person === undefined) return requireAccount(call, services);
  const grant =
    isOwn || usesOAuth(connector) ? services.grants.usable(connector, { person }) : undefined;
  if (!(grant instanceof Promise)) return attach(call, services, grant);
  return grant.then(
    (renewed) => attach(call, services, renewed),
    (failure: unknown) => {
      if (!(failure instanceof UpstreamFailure)) throw failure;
      const isFinal = failure.kind === 'unauthorized';
      if (isFinal && isOwn) return askForAccount(call, services.settings.publicUrl, 'expired');
      return refusal(isFinal ? 'upstream_unauthorized' : 'upstream_unavailable', failure.message);
    },
  );
};

function attach(call: Call, services: Services, grant: Grant | undefined): Ending | undefined {
  try {
    call.credential = services.credentials.forCall(call.target.connector, grant);
  } catch (failure) {
    if (!(failure instanceof UpstreamFailure)) throw failure;
    return refusal('upstream_unauthorized', "The connector's credential is missing.", {
      reason: failure.message,
    });
  }
  return undefined;
}

/**
 * Tells whoever can mend it that the server did not accept a call's credential.
 * @returns the call's ending, if the credential was a person's own
 */
export async function noteRefusal(
  call: Call,
  { grants, health, settings }: Services,
  failure: UpstreamFailure,
): Promise<Ending | undefined> {
  const { grant } = call.credential;
  const lacksScope = grant && (await grants.noteMissingScope(grant, challengeOf(failure)));
  const isRefused = refusesCredential(failure);
  if (!isRefused && !lacksScope) return undefined;
  if (grant?.person === undefined) {
    const asksForMore = 'The server asks for more access: authorize it again.';
    await health.noteRefusal(call.target.connector, isRefused ? failure.message : asksForMore);
    return undefined;
  }
  if (isRefused) await grants.noteRefused(grant, true);
  const ending = askForAccount(call, settings.publicUrl, isRefused ? 'refused' : 'scope');
  return failure.reply ? { ...ending, outcome: 'failed' } : ending;
}

/** An answer shows that an earlier refusal of the account has passed. */
export const noteAcceptance: Step = ({ credential: { grant } }, { grants }) =>
  grant?.refused && grants.noteRefused(grant, false).then(() => undefined);

export function masksOf({ credential, target: { connector } }: Call, { grants }: Services): Mask[] {
  const masks = credential.mask.secrets.length > 0 ? [credential.mask] : [];
  // While the call ran, the server may have seen newer tokens on other calls.
  const latest = credential.grant && grants.held(connector, credential.grant.person);
  if (!latest || latest.tokens.access === credential.grant?.tokens.access) return masks;
  return [...masks, new Mask(secretsOfGrant(latest))];
}

import type { Services } from '../../services.ts';
import { accountsOf, isUnderCap } from '../../spend/accounts.ts';
import type { Charge, Shortfall } from '../../spend/model.ts';
import type { Call, Step } from '../call.ts';
import { type Ending, gatewayUnavailable, refusal } from '../ending.ts';

const ADJECTIVES = { day: 'daily', month: 'monthly' };

/** Comes before approval, so that nobody is asked to approve what no cap could count. */
export const priceCall: Step = ({ agent, record, target: { tool } }, { organization }) => {
  if (!tool) return undefined;
  // An approved call brings the price that it was asked at.
  record.priceMicros ??= tool.declaration.costPerCallMicros;
  if (record.priceMicros !== undefined || !isUnderCap(organization.snapshot, agent))
    return undefined;
  return refusal('price_unknown', 'This agent is under a spend cap, and the tool has no price.', {
    reason:
      "The agent is under a spend cap, and the tool has no price. Set its costPerCallMicros in the organization's file; 0 means free.",
  });
};

/** A call with an effect is charged in the write of its intent, so that no crash parts the two. */
export const reserveSpend: Step = (call, services) => {
  if (call.hasEffect) return undefined;
  const charge = chargeFor(call, services);
  if (!charge) return markCharged(call, charge);
  return services.spend.reserve(charge).then(
    (shortfall) => (shortfall ? capExceeded(shortfall) : markCharged(call, charge)),
    (error: unknown) => {
      services.log.warn({ err: error, request: call.record._id }, 'Spend could not be reserved');
      return gatewayUnavailable('Spend could not be reserved in MongoDB.');
    },
  );
};

/** @returns nothing if there is nothing to count */
export function chargeFor({ agent, record }: Call, { organization }: Services): Charge | undefined {
  if (!record.priceMicros) return undefined;
  // The agent may have moved while a person decided, and the record names the team that paid.
  record.team = agent.team;
  const accounts = accountsOf(organization.snapshot, agent);
  return { accounts, at: new Date(), micros: record.priceMicros };
}

export function capExceeded({ account, per, resetsAt }: Shortfall): Ending {
  const resets = resetsAt.toISOString();
  return refusal(
    'spend_cap_exceeded',
    `The ${account.kind}'s ${ADJECTIVES[per]} spend cap has no room for this call. It resets at ${resets}.`,
    { data: { resets_at: resets } },
  );
}

export function markCharged(call: Call, charge: Charge | undefined): undefined {
  call.charge = charge;
  call.record.costMicros = call.record.priceMicros;
}

/** For a call that was charged, and then not sent after all. */
export async function releaseSpend({ charge, record }: Call, services: Services): Promise<void> {
  try {
    if (charge) await services.spend.settle(charge, 0);
    record.costMicros = undefined;
  } catch (error) {
    services.log.error(
      { err: error, request: record._id },
      'A call that was not sent stays charged',
    );
  }
}

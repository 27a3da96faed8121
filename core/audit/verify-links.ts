import type { Vault } from '../vault/vault.ts';
import { type Findings, timeOf } from './findings.ts';
import { type AuditCollections, linkId, type Moment, type Tip } from './model.ts';
import { isSigned } from './signatures.ts';

export interface Examination extends AuditCollections {
  vault: Vault;
  findings: Findings;
}

/** Links that are not there. Whether retention explains it is known only at the end. */
export interface Gap {
  chain: string;
  from: number;
  to: number;
  upTo: Moment;
}

/** The furthest that each chain is known to have gone. */
export class Tips extends Map<string, Tip> {
  raise(tip: Tip): void {
    if (tip.number > this.numberOf(tip.chain)) this.set(tip.chain, tip);
  }

  numberOf(chain: string): number {
    return this.get(chain)?.number ?? 0;
  }
}

export async function walkChains({
  links,
  vault,
  findings,
}: Examination): Promise<{ tips: Tips; gaps: Gap[] }> {
  const tips = new Tips();
  const gaps: Gap[] = [];
  for await (const link of links.find().sort({ _id: 1 })) {
    const { _id, chain, number, upTo, mac } = link;
    const last = tips.get(chain);
    const from = tips.numberOf(chain) + 1;
    const isGenuine = isSigned(vault, 'link', link);
    if (!isGenuine || (number === from && link.previous !== (last?.mac ?? '')))
      findings.add('link_forged', String(_id), `Link ${String(_id)} is not as Sluice wrote it.`);
    if (!isGenuine) continue;
    if (number > from) gaps.push({ chain, from, to: number - 1, upTo: link.earlier });
    tips.raise({ chain, number, upTo, mac });
  }
  return { tips, gaps };
}

/** Holds the chains against what records, a head or an earlier verification say of them. */
export async function missingTails(
  { links, vault }: Examination,
  found: Tips,
  claims: Tip[],
): Promise<Gap[]> {
  const gaps = new Map<string, Gap>();
  for (const claim of claims.toSorted((a, b) => a.number - b.number)) {
    const { chain, number, upTo, mac } = claim;
    const tip = found.get(chain);
    const isAmongFound = number <= found.numberOf(chain);
    if (isAmongFound && (mac === undefined || mac === tip?.mac)) continue;
    // A running process has written further links since the walk.
    const link = await links.findOne({ _id: linkId(claim) });
    const isGenuine = link !== null && isSigned(vault, 'link', link);
    if (isGenuine && link.mac === (mac ?? link.mac)) continue;
    // The walk has reported what is missing before a chain's end.
    if (isAmongFound && !isGenuine) continue;
    gaps.set(chain, { chain, from: Math.min(number, found.numberOf(chain) + 1), to: number, upTo });
  }
  return [...gaps.values()];
}

export function reportGaps(
  findings: Findings,
  kind: 'links_removed' | 'tail_removed',
  gaps: Gap[],
  horizon: Moment,
): void {
  for (const { chain, from, to, upTo } of gaps.filter((gap) => gap.upTo >= horizon)) {
    const which = from === to ? `link ${to}` : `links ${from} to ${to}`;
    const what = kind === 'tail_removed' ? `ends early, without ${which}` : `lacks ${which}`;
    findings.add(
      kind,
      linkId({ chain, number: from }),
      `Chain ${chain} ${what}: records up to ${timeOf(upTo)} may have been removed.`,
    );
  }
}

import { parseJson } from '../json/parse.ts';
import { type Json, objectOrEmpty, textOrNothing } from '../json/value.ts';
import type { MatchedTool } from '../tools/model.ts';
import { termsOf } from './terms.ts';
import type { Concept } from './vocabulary.ts';

/** How much a term says of a tool, by where it stands. Only its best place counts. */
const WEIGHTS = {
  name: 1,
  connector: 1,
  title: 0.8,
  summary: 0.65,
  description: 0.3,
  parameters: 0.25,
};
const SUMMARY_TERMS = 16;
/** A text with more terms than this is partly a manual, and each of them says less. */
const USUAL_TERMS = 30;
const MAX_INDEXED_LENGTH = 8_192;
/** The gain of a tool whose whole name the request accounts for. */
const NAME_BONUS = 0.35;

interface Entry {
  id: string;
  hash: string;
  terms: string[];
  nameTerms: string[];
  /** Tallies of the search under way, and 0 between searches. Maps would cost ten times as much. */
  fit: number;
  score: number;
}

/** An inverted index in which a request's concept counts once, however many of its terms match. */
export class Ranking {
  readonly #entries = new Map<string, Entry>();
  readonly #postings = new Map<string, Map<Entry, number>>();

  /** Makes these the indexed tools, in a step for each one that comes, goes or changes. */
  *become(tools: MatchedTool[]): Generator<void> {
    const hashes = new Map(tools.map((tool) => [tool.id, tool.declaration.hash]));
    for (const entry of this.#entries.values())
      if (hashes.get(entry.id) !== entry.hash) yield this.#remove(entry);
    for (const tool of tools) if (!this.#entries.has(tool.id)) yield this.#add(tool);
  }

  #remove(entry: Entry): void {
    this.#entries.delete(entry.id);
    for (const term of entry.terms) {
      const posting = this.#postings.get(term);
      if (posting?.delete(entry) && posting.size === 0) this.#postings.delete(term);
    }
  }

  #add(tool: MatchedTool): void {
    const weights = weightsOf(tool);
    const ofConnector = new Set(termsOf(tool.connector));
    const entry = {
      id: tool.id,
      hash: tool.declaration.hash,
      terms: [...weights.keys()],
      nameTerms: termsOf(tool.name, true).filter((term) => !ofConnector.has(term)),
      fit: 0,
      score: 0,
    };
    this.#entries.set(tool.id, entry);
    for (const [term, weight] of weights) {
      const posting = this.#postings.get(term) ?? new Map<Entry, number>();
      this.#postings.set(term, posting.set(entry, weight));
    }
  }

  /** @returns the ids of the best tools that match at all and are wanted, best first */
  best(concepts: Concept[], limit: number, isWanted: (id: string) => boolean): string[] {
    const asked = new Set(concepts.flatMap((concept) => [...concept.keys()]));
    const best: { id: string; score: number }[] = [];
    for (const entry of this.#score(concepts)) {
      const { id, nameTerms } = entry;
      const named = nameTerms.filter((term) => asked.has(term)).length / (nameTerms.length || 1);
      const score = entry.score * (1 + NAME_BONUS * named);
      entry.score = 0;
      const place =
        best.findLastIndex((one) => (one.score - score || (one.id < id ? 1 : 0)) > 0) + 1;
      if (place >= limit || !isWanted(id)) continue;
      best.splice(place, 0, { id, score });
      best.splice(limit);
    }
    return best.map(({ id }) => id);
  }

  /** @returns the entries that it gave a score */
  #score(concepts: Concept[]): Entry[] {
    const scored: Entry[] = [];
    for (const concept of concepts) {
      const fitting = this.#fit(concept);
      const spread = fitting.reduce((sum, { fit }) => sum + fit, 0);
      const rarity = Math.log(1 + this.#entries.size / (spread + 1));
      for (const entry of fitting) {
        if (entry.score === 0) scored.push(entry);
        entry.score += entry.fit * rarity;
        entry.fit = 0;
      }
    }
    return scored;
  }

  /** @returns the entries that it gave a fit */
  #fit(concept: Concept): Entry[] {
    const fitting: Entry[] = [];
    for (const [term, closeness] of concept) {
      this.#postings.get(term)?.forEach((weight, entry) => {
        if (entry.fit === 0) fitting.push(entry);
        entry.fit = Math.max(entry.fit, closeness * weight);
      });
    }
    return fitting;
  }
}

function indexedPart(text: Json | undefined): string {
  return textOrNothing(text)?.slice(0, MAX_INDEXED_LENGTH) ?? '';
}

function weightsOf({ name, connector, declaration }: MatchedTool): Map<string, number> {
  const { title, annotations, description, inputSchema } = objectOrEmpty(
    parseJson(declaration.definition),
  );
  const prose = indexedPart(description);
  const parameters = Object.entries(objectOrEmpty(objectOrEmpty(inputSchema).properties))
    .map(([key, schema]) => `${key} ${textOrNothing(objectOrEmpty(schema).description) ?? ''}`)
    .join(' ');
  const places: Record<keyof typeof WEIGHTS, string[]> = {
    name: termsOf(name, true),
    connector: termsOf(connector),
    title: termsOf(indexedPart(title ?? objectOrEmpty(annotations).title)),
    summary: termsOf(prose.trim().split(/\.\s|\n/, 1)[0] ?? '').slice(0, SUMMARY_TERMS),
    description: termsOf(prose),
    parameters: termsOf(indexedPart(parameters), true),
  };
  const weights = new Map<string, number>();
  for (const [place, terms] of Object.entries(places)) {
    const dilution = Math.max(1, Math.sqrt(terms.length / USUAL_TERMS));
    const weight = WEIGHTS[place as keyof typeof WEIGHTS] / dilution;
    for (const term of terms) weights.set(term, Math.max(weights.get(term) ?? 0, weight));
  }
  return weights;
}

import { parseJson } from '../json/parse.ts';
import { objectOrEmpty, textOrNothing } from '../json/value.ts';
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
}

/** An inverted index in which a request's concept counts once, however many of its terms match. */
export class Ranking {
  readonly #entries = new Map<string, Entry>();
  readonly #postings = new Map<string, Map<Entry, number>>();

  /** Drops every tool that is not among these, by id and hash. */
  retain(hashes: Map<string, string>): void {
    for (const entry of this.#entries.values()) {
      if (hashes.get(entry.id) === entry.hash) continue;
      this.#entries.delete(entry.id);
      for (const term of entry.terms) {
        const posting = this.#postings.get(term);
        if (posting?.delete(entry) && posting.size === 0) this.#postings.delete(term);
      }
    }
  }

  has(id: string): boolean {
    return this.#entries.has(id);
  }

  add(tool: MatchedTool): void {
    const weights = weightsOf(tool);
    const ofConnector = new Set(termsOf(tool.connector));
    const entry = {
      id: tool.id,
      hash: tool.declaration.hash,
      terms: [...weights.keys()],
      nameTerms: termsOf(tool.name, true).filter((term) => !ofConnector.has(term)),
    };
    this.#entries.set(tool.id, entry);
    for (const [term, weight] of weights) {
      const posting = this.#postings.get(term) ?? new Map<Entry, number>();
      this.#postings.set(term, posting.set(entry, weight));
    }
  }

  /** @returns the ids of the tools that match at all, best first */
  rank(concepts: Concept[]): string[] {
    const scores = new Map<Entry, number>();
    for (const concept of concepts) {
      const fits = this.#fitsOf(concept);
      const spread = fits.values().reduce((sum, fit) => sum + fit, 0);
      const rarity = Math.log(1 + this.#entries.size / (spread + 1));
      for (const [entry, fit] of fits) scores.set(entry, (scores.get(entry) ?? 0) + fit * rarity);
    }
    const asked = new Set(concepts.flatMap((concept) => [...concept.keys()]));
    return Array.from(scores, ([{ id, nameTerms }, score]) => {
      const named = nameTerms.filter((term) => asked.has(term)).length / (nameTerms.length || 1);
      return { id, score: score * (1 + NAME_BONUS * named) };
    })
      .toSorted((a, b) => b.score - a.score || (a.id < b.id ? -1 : 1))
      .map(({ id }) => id);
  }

  #fitsOf(concept: Concept): Map<Entry, number> {
    const fits = new Map<Entry, number>();
    for (const [term, closeness] of concept) {
      for (const [entry, weight] of this.#postings.get(term) ?? [])
        fits.set(entry, Math.max(fits.get(entry) ?? 0, closeness * weight));
    }
    return fits;
  }
}

function weightsOf({ name, connector, declaration }: MatchedTool): Map<string, number> {
  const { title, annotations, description, inputSchema } = objectOrEmpty(
    parseJson(declaration.definition),
  );
  const prose = textOrNothing(description)?.slice(0, MAX_INDEXED_LENGTH) ?? '';
  const parameters = Object.entries(objectOrEmpty(objectOrEmpty(inputSchema).properties))
    .map(([key, schema]) => `${key} ${textOrNothing(objectOrEmpty(schema).description) ?? ''}`)
    .join(' ');
  const places: Record<keyof typeof WEIGHTS, string[]> = {
    name: termsOf(name, true),
    connector: termsOf(connector),
    title: termsOf(textOrNothing(title ?? objectOrEmpty(annotations).title) ?? ''),
    summary: termsOf(prose.trim().split(/\.\s|\n/, 1)[0] ?? '').slice(0, SUMMARY_TERMS),
    description: termsOf(prose),
    parameters: termsOf(parameters.slice(0, MAX_INDEXED_LENGTH), true),
  };
  const weights = new Map<string, number>();
  for (const [place, terms] of Object.entries(places)) {
    const dilution = Math.max(1, Math.sqrt(terms.length / USUAL_TERMS));
    const weight = WEIGHTS[place as keyof typeof WEIGHTS] / dilution;
    for (const term of terms) weights.set(term, Math.max(weights.get(term) ?? 0, weight));
  }
  return weights;
}

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Connector } from '../connectors/model.ts';
import { addressesOf, addressKey } from './identity.ts';
import { type Item, type Section, SECTIONS, type Way } from './model.ts';

/** Besides the vendors. */
const MOST_STARRED = 30;
const MAX_SEARCH_WORDS = 8;
const INDEXED_AT_ONCE = 1_000;

/** What lists show of an item, and what finds it. Its recipes stay in MongoDB. */
export interface Card extends Omit<Item, 'recipes' | 'needsFirst'> {
  ways: Way[];
  /** Its addresses, packages and images. */
  targets: string[];
  foldedTitle: string;
  foldedText: string;
}

export interface Search {
  text?: string;
  section?: Section;
  way?: Way;
}

function fold(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}

export function cardOf(item: Item): Card {
  const { recipes, title, publisher, description } = item;
  const addresses = addressesOf(item);
  const packages = recipes.flatMap((recipe) => (recipe.way === 'package' ? recipe.package : []));
  const images = recipes.flatMap((recipe) => (recipe.way === 'container' ? recipe.image : []));
  const hosts = addresses.map((address) => address.split('/')[2]);
  // Field by field, so that all cards have one shape, which makes a scan of them quicker.
  return {
    id: item.id,
    source: item.source,
    title,
    description,
    category: item.category,
    publisher,
    stars: item.stars,
    license: item.license,
    repository: item.repository,
    iconUrl: item.iconUrl,
    ways: [...new Set(recipes.map(({ way }) => way))],
    targets: [...addresses, ...packages, ...images],
    foldedTitle: fold(title),
    foldedText: fold([title, publisher, description, ...hosts, ...packages].join(' ')),
  };
}

/** The vendors' own servers have no stars, and lead. */
function byStanding(a: Card, b: Card): number {
  if (a.source === 'official' || b.source === 'official')
    return Number(b.source === 'official') - Number(a.source === 'official');
  return (b.stars ?? -1) - (a.stars ?? -1) || (a.foldedTitle < b.foldedTitle ? -1 : 1);
}

/** The whole catalog in memory, in the order in which it is shown. */
export class Listing {
  readonly #all: Card[];
  readonly #sections: Map<Section, Card[]>;
  readonly #byId = new Map<string, Card>();
  readonly #byTarget = new Map<string, Card>();

  /** Calls get their turn between its steps. */
  static async of(cards: Card[]): Promise<Listing> {
    const sorted = cards.toSorted(byStanding);
    await nextTurn();
    const listing = new Listing(sorted);
    for (const [position, card] of sorted.entries()) {
      if (position % INDEXED_AT_ONCE === 0) await nextTurn();
      listing.#byId.set(card.id, card);
      for (const target of card.targets) listing.#byTarget.set(target, card);
    }
    return listing;
  }

  private constructor(sorted: Card[]) {
    this.#all = sorted;
    this.#sections = Map.groupBy(this.#all, ({ category }): Section => category);
    const starred = this.#all.filter(({ stars, ways }) => stars && ways[0] !== 'container');
    this.#sections.set('popular', [
      ...this.#all.filter(({ source }) => source === 'official'),
      ...starred.slice(0, MOST_STARRED),
    ]);
  }

  get(id: string): Card | undefined {
    return this.#byId.get(id);
  }

  at(url: string): Card | undefined {
    return this.#byTarget.get(addressKey(url));
  }

  /** The item that a connector is, however it was added. */
  behind({ connection, stdio }: Connector): Card | undefined {
    return connection ? this.at(connection.url) : this.#byTarget.get(stdio.package);
  }

  sections(): { id: Section; cards: Card[] }[] {
    return (Object.keys(SECTIONS) as Section[]).map((id) => ({
      id,
      cards: this.#sections.get(id) ?? [],
    }));
  }

  /**
   * Every word must occur, and a match in the title comes first. A scan of 20,000 cards takes a few
   * milliseconds and finds parts of words, so there is no index to build and hold.
   */
  search({ text = '', section, way }: Search): Card[] {
    const phrase = fold(text).trim();
    const words = phrase.split(/\s+/, MAX_SEARCH_WORDS);
    const cards = section ? (this.#sections.get(section) ?? []) : this.#all;
    const found = cards.filter(
      ({ ways, foldedText }) =>
        (!way || ways.includes(way)) && words.every((word) => foldedText.includes(word)),
    );
    if (!phrase) return found;
    const ranked = Map.groupBy(found, ({ foldedTitle }) => {
      if (foldedTitle === phrase) return 'same';
      return words.every((word) => foldedTitle.includes(word)) ? 'title' : 'elsewhere';
    });
    return (['same', 'title', 'elsewhere'] as const).flatMap((rank) => ranked.get(rank) ?? []);
  }
}

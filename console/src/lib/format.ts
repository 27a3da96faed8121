const SECONDS_IN = [
  ['year', 31_536_000],
  ['month', 2_592_000],
  ['day', 86_400],
  ['hour', 3_600],
  ['minute', 60],
] as const;
/** Past this, an element for each place to break would slow the page. */
const LONGEST_BREAKABLE = 1_000;
const relative = new Intl.RelativeTimeFormat('en');
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const money = new Intl.NumberFormat('en', {
  style: 'currency',
  currency: 'USD',
  maximumFractionDigits: 6,
});

export function relativeTime(at: string, now: number): string {
  const seconds = (Date.parse(at) - now) / 1_000;
  const unit = SECONDS_IN.find(([, length]) => Math.abs(seconds) >= length);
  if (!unit) return seconds > 15 ? 'in under a minute' : 'just now';
  return relative.format(Math.round(seconds / unit[1]), unit[0]);
}

export function exactTime(at: string): string {
  return exact.format(new Date(at));
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1_000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1_000).toFixed(1)} s`;
  return milliseconds < 3_600_000
    ? `${Math.round(milliseconds / 60_000)} min`
    : `${(milliseconds / 3_600_000).toFixed(1)} h`;
}

export function cost(micros: number): string {
  return money.format(micros / 1_000_000);
}

/** As in "1 tool" and "1,200 tools". */
export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** A line may break before or after these words, but not between them. */
export function unbroken(words: string): string {
  return words.replaceAll(' ', '\u00A0');
}

/** Puts "Set 2" before "Set 10". */
export const compareNames = new Intl.Collator('en', { numeric: true }).compare;

/**
 * Cuts the addresses and identifiers in a text between their parts, where a line may break. A part
 * keeps the dot before it, so that no line seems to end a host's name.
 */
export function breakable(text: string): string[] {
  if (text.length > LONGEST_BREAKABLE) return [text];
  return text.split(/(?<=[/=_])(?![/=_])|(?<=\w)(?=[.@?&#][a-z])/i);
}

export function shortHash(hash: string): string {
  return hash.replace('sha256:', '').slice(0, 8);
}

export function prettyJson(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

/** A name that Sluice accepts, from words as a person writes them. */
export function slugOf(words: string): string {
  return (
    words
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? []
  ).join('-');
}

/** Whether each word of the search is in one of the texts. */
export function matches(search: string, ...texts: (string | null | undefined)[]): boolean {
  const haystack = texts.join('\n').toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => haystack.includes(word));
}

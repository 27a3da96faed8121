// Controls, bidi overrides, zero-width and tag characters, odd spaces and blank-looking letters.
const HIDDEN =
  /((?:(?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]){1,1000})/u;

export interface TextPart {
  /** For a hidden part, its code points, as in `U+202E`. */
  text: string;
  hidden: boolean;
}

/** Splits text so that nothing in it can be invisible, or reorder what a person reads. */
export function revealHidden(text: string): TextPart[] {
  return text
    .split(HIDDEN)
    .map((part, index) =>
      index % 2 === 0
        ? { text: part, hidden: false }
        : { text: Array.from(part, codePoint).join(' '), hidden: true },
    )
    .filter((part) => part.text !== '');
}

function codePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

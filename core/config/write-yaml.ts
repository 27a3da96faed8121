import { Document, isScalar, Scalar, visit } from 'yaml';

/** Maps that read best on one line. */
const INLINE_KEYS = new Set(['secret', 'value', 'stored', 'micros', 'calls', 'input']);
/** A server names its own tools, and a reviewer must be able to see all of a name. */
const INVISIBLE = /(?![\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** YAML as a person would write it, which reads back as exactly this value. */
export function writeYaml(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Map(_key, map) {
      const first = map.items[0]?.key;
      const isFlat = map.items.every((pair) => isScalar(pair.value));
      map.flow = isFlat && isScalar(first) && INLINE_KEYS.has(String(first.value));
    },
    Scalar(_key, scalar) {
      const text = String(scalar.value);
      if (text.includes('\n') || text.search(INVISIBLE) >= 0) scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replaceAll(INVISIBLE, (character) => {
      const digits = (character.codePointAt(0) ?? 0).toString(16);
      return digits.length > 4 ? `\\U${digits.padStart(8, '0')}` : `\\u${digits.padStart(4, '0')}`;
    });
}

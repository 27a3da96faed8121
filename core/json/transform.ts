import { isObject, isRawNumber, type Json } from './value.ts';

/** Rewrites a value's leaves, and its keys if asked. What did not change is shared, not copied. */
export function transform(
  value: Json,
  changeLeaf: (leaf: Json) => Json,
  changeKey?: (key: string) => string,
): Json {
  if (Array.isArray(value)) {
    const items = value.map((item) => transform(item, changeLeaf, changeKey));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isObject(value)) return changeLeaf(value);

  let entries: [string, Json | undefined][] | undefined;
  let index = 0;
  for (const key of Object.keys(value)) {
    const member = value[key];
    const newKey = changeKey ? changeKey(key) : key;
    const newMember = member === undefined ? member : transform(member, changeLeaf, changeKey);
    if (newKey !== key || newMember !== member)
      (entries ??= Object.entries(value))[index] = [newKey, newMember];
    index++;
  }
  return entries ? Object.fromEntries(entries) : value;
}

/** For libraries that know only doubles. Never send the result on. */
export function withPlainNumbers(value: Json): Json {
  return transform(value, (leaf) => (isRawNumber(leaf) ? Number(leaf.rawJSON) : leaf));
}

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

  let changed = false;
  const entries = Object.entries(value);
  for (const entry of entries) {
    const [key, member] = entry;
    if (changeKey) entry[0] = changeKey(key);
    if (member !== undefined) entry[1] = transform(member, changeLeaf, changeKey);
    changed ||= entry[0] !== key || entry[1] !== member;
  }
  return changed ? Object.fromEntries(entries) : value;
}

/** For libraries that know only doubles. Never send the result on. */
export function withPlainNumbers(value: Json): Json {
  return transform(value, (leaf) => (isRawNumber(leaf) ? Number(leaf.rawJSON) : leaf));
}

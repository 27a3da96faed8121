/**
 * The same for two keys that a lenient JSON reader takes for one. Go's ignores case, to the point
 * of reading `ſ` as `s`, and some readers end a key at a null character.
 */
export function foldKey(key: string): string {
  const end = key.indexOf('\0');
  return (end < 0 ? key : key.slice(0, end)).toUpperCase().toLowerCase();
}

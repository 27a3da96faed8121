/** @returns a test of whether one of a row's texts holds what was typed, in any case */
export function searchFor(typed = ''): (...texts: string[]) => boolean {
  const search = typed.trim().toLowerCase();
  return (...texts) => texts.some((text) => text.toLowerCase().includes(search));
}

// Numbers, lists and names, as people read them.

export function counted(number: number, noun: string): string {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

export function oneOf(choices: readonly unknown[]): string {
  return new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(choices.map(String));
}

export function sentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;
}

/** Puts "Set 2" before "Set 10", and "alpha" before "Beta". */
export const compareNames = new Intl.Collator('en', { numeric: true }).compare;

export function byName<Row>(rows: Row[], nameOf: (row: Row) => string): Row[] {
  return rows.toSorted((a, b) => compareNames(nameOf(a), nameOf(b)));
}

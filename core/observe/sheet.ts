// Counts of calls, packed so that a million of them are read without making an object for each.
import type { Outcome } from '../records/model.ts';

export interface Caller {
  agent: string;
  team: string;
  owner?: string;
}

export interface Result {
  outcome: Outcome;
  errorCode?: string;
}

/** The calls that are alike in all that a chart tells apart. */
export interface Cell {
  caller: Caller;
  resource: string;
  result: Result;
  latencyBin: number;
  waitBin: number;
  calls: number;
  costMicros: number;
}

/** Each row is a cell, which names its caller, resource and result by their place in the lists. */
export interface Sheet {
  callers: Caller[];
  resources: string[];
  results: Result[];
  rows: Buffer;
}

/** Stands for the names that a sheet had no room for. */
export const OTHER_RESOURCES = '*';

const ROW_BYTES = 20;
/** Keeps a place within 16 bits, and a sheet within a MongoDB document. */
const MOST_ROWS = 25_000;
/** An agent can ask for any number of tools that do not exist. */
export const MOST_RESOURCES = 10_000;

/** Stands on one row at a time, and before the first until `next` is called. */
export class Rows {
  caller = 0;
  resource = 0;
  result = 0;
  latencyBin = 0;
  waitBin = 0;
  calls = 0;
  costMicros = 0;
  readonly #view: DataView;
  #at = -ROW_BYTES;

  constructor({ rows }: Pick<Sheet, 'rows'>) {
    this.#view = new DataView(rows.buffer, rows.byteOffset, rows.byteLength);
  }

  next(): boolean {
    const view = this.#view;
    const at = (this.#at += ROW_BYTES);
    if (at >= view.byteLength) return false;
    this.caller = view.getUint16(at);
    this.resource = view.getUint16(at + 2);
    this.result = view.getUint16(at + 4);
    this.latencyBin = view.getUint8(at + 6);
    this.waitBin = view.getUint8(at + 7);
    this.calls = view.getUint32(at + 8);
    this.costMicros = view.getFloat64(at + 12);
    return true;
  }

  write(cell: Cell, caller: number, resource: number, result: number): void {
    this.#view.setUint16(this.#at, caller);
    this.#view.setUint16(this.#at + 2, resource);
    this.#view.setUint16(this.#at + 4, result);
    this.#view.setUint8(this.#at + 6, cell.latencyBin);
    this.#view.setUint8(this.#at + 7, cell.waitBin);
    this.#view.setUint32(this.#at + 8, cell.calls);
    this.#view.setFloat64(this.#at + 12, cell.costMicros);
  }
}

/** Adds up cells that are alike. */
export class Cells {
  readonly #cells = new Map<string, Cell>();
  readonly #resources = new Set<string>();

  add(cell: Cell): void {
    const { caller, result, latencyBin, waitBin } = cell;
    if (result.outcome !== 'rejected' || this.#resources.size < MOST_RESOURCES)
      this.#resources.add(cell.resource);
    const resource = this.#resources.has(cell.resource) ? cell.resource : OTHER_RESOURCES;
    const key = `${callerKey(caller)} ${resultKey(result)} ${latencyBin} ${waitBin} ${resource}`;
    const known = this.#cells.get(key);
    if (known) {
      known.calls += cell.calls;
      known.costMicros += cell.costMicros;
    } else this.#cells.set(key, { ...cell, resource });
  }

  addSheet(sheet: Sheet): void {
    for (const row = new Rows(sheet); row.next();) {
      const caller = sheet.callers[row.caller];
      const resource = sheet.resources[row.resource];
      const result = sheet.results[row.result];
      if (!caller || resource === undefined || !result) throw new Error('A roll-up is damaged');
      const { latencyBin, waitBin, calls, costMicros } = row;
      this.add({ caller, resource, result, latencyBin, waitBin, calls, costMicros });
    }
  }

  sheets(): Sheet[] {
    const cells = [...this.#cells.values()];
    return Array.from({ length: Math.ceil(cells.length / MOST_ROWS) }, (_, part) =>
      pack(cells.slice(part * MOST_ROWS, (part + 1) * MOST_ROWS)),
    );
  }
}

function pack(cells: Cell[]): Sheet {
  const [callers, callerPlace] = listBy(callerKey);
  const [resources, resourcePlace] = listBy((resource: string) => resource);
  const [results, resultPlace] = listBy(resultKey);
  const rows = Buffer.alloc(cells.length * ROW_BYTES);
  const row = new Rows({ rows });
  for (const cell of cells) {
    row.next();
    const { caller, resource, result } = cell;
    row.write(cell, callerPlace(caller), resourcePlace(resource), resultPlace(result));
  }
  return { callers, resources, results, rows };
}

/** A list with each item once, and the function that finds or makes an item's place in it. */
function listBy<Item>(keyOf: (item: Item) => string): [Item[], (item: Item) => number] {
  const items: Item[] = [];
  const places = new Map<string, number>();
  const placeOf = (item: Item) => {
    const key = keyOf(item);
    const place = places.get(key) ?? items.push(item) - 1;
    places.set(key, place);
    return place;
  };
  return [items, placeOf];
}

function callerKey({ agent, team, owner }: Caller): string {
  return `${agent} ${team} ${owner}`;
}

function resultKey({ outcome, errorCode }: Result): string {
  return `${outcome} ${errorCode}`;
}

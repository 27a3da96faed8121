import { connectorOf } from '../access/resources.ts';
import { Problem } from '../problem.ts';
import { admitsCaller, admitsResource, type RecordFilter } from '../records/filter.ts';
import { ceilTo, DAY, floorTo, HOUR, MINUTE, type Period } from './periods.ts';
import type { CountedSheet, Rollups } from './rollups.ts';
import { MOST_RESOURCES, OTHER_RESOURCES, type Result, Rows, type Sheet } from './sheet.ts';
import { Tally, type Trouble, troubleOf } from './tally.ts';

export const DIMENSIONS = ['connector', 'resource', 'team', 'agent'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

const LONGEST_DAYS = 400;
const STEPS = [
  { upTo: 3 * HOUR, step: MINUTE },
  { upTo: 12 * HOUR, step: 10 * MINUTE },
  { upTo: 8 * DAY, step: HOUR },
  { upTo: LONGEST_DAYS * DAY, step: DAY },
];

export interface Group {
  name: string;
  tally: Tally;
  /** At each step. */
  calls: number[];
  errors: number[];
}

/** Calls that went wrong in one way at one connector, or at a model. */
export interface Cause extends Result {
  trouble: Trouble;
  source: string;
  calls: number;
}

/** The figures of a period, widened to whole steps: in all, at each step, by group and by cause. */
export class Overview {
  readonly period: Period;
  readonly step: number;
  readonly total = new Tally();
  readonly points: Tally[];
  readonly groups = new Map<string, Group>();
  readonly causes = new Map<string, Cause>();
  /** The connector, or else the resource itself, of each resource that has room. */
  readonly #sources = new Map<string, string>();
  readonly #filter: RecordFilter;
  readonly #by: Dimension;

  static async of(
    rollups: Rollups,
    period: Period,
    filter: RecordFilter,
    by: Dimension,
  ): Promise<Overview> {
    const overview = new Overview(period, filter, by);
    for await (const sheet of rollups.read(overview.period, overview.step)) overview.#add(sheet);
    for (const point of overview.points) overview.total.addTally(point);
    return overview;
  }

  private constructor({ from, to }: Period, filter: RecordFilter, by: Dimension) {
    if (from >= to) throw Problem.invalid('The period must start before it ends.');
    const step = STEPS.find(({ upTo }) => to - from <= upTo)?.step;
    if (!step) throw Problem.invalid(`A period can be at most ${LONGEST_DAYS} days long.`);
    this.step = step;
    this.period = { from: floorTo(step, from), to: ceilTo(step, to) };
    const length = (this.period.to - this.period.from) / step;
    this.points = Array.from({ length }, () => new Tally());
    this.#filter = filter;
    this.#by = by;
  }

  #add(sheet: CountedSheet): void {
    const index = Math.floor((sheet.from - this.period.from) / this.step);
    const point = this.points[index];
    if (!point) return;
    const callers = sheet.callers.map((caller) => admitsCaller(this.#filter, caller));
    const resources = sheet.resources.map((resource) => admitsResource(this.#filter, resource));
    const troubles = sheet.results.map(troubleOf);
    const kept = this.#namesWithRoom(sheet, resources);
    const sources = kept.map((resource) => this.#sources.get(resource) ?? resource);
    const by = this.#by;
    const isByCaller = by === 'team' || by === 'agent';
    const byResource = by === 'connector' ? sources : kept;
    const names = isByCaller ? sheet.callers.map((caller) => caller[by]) : byResource;
    // Each is looked up once a sheet, and only when one of its rows is the viewer's to see.
    const groups: (Group | undefined)[] = names.map(() => undefined);
    const causes = new Map<number, Cause>();

    for (const row = new Rows(sheet); row.next();) {
      if (!callers[row.caller] || !resources[row.resource]) continue;
      const place = isByCaller ? row.caller : row.resource;
      const group = (groups[place] ??= this.#groupOf(names[place] ?? ''));
      const trouble = troubles[row.result];
      point.add(row, trouble);
      group.tally.add(row, trouble);
      group.calls[index] = (group.calls[index] ?? 0) + row.calls;

      const result = trouble && sheet.results[row.result];
      if (!trouble || !result) continue;
      if (trouble === 'error') group.errors[index] = (group.errors[index] ?? 0) + row.calls;
      const key = row.resource * troubles.length + row.result;
      const cause = causes.get(key) ?? this.#causeOf(sources[row.resource] ?? '', result, trouble);
      causes.set(key, cause);
      cause.calls += row.calls;
    }
  }

  /** The bound that a sheet has on names that were only ever refused, for all sheets together. */
  #namesWithRoom(sheet: Sheet, isAdmitted: boolean[]): string[] {
    const known = this.#sources;
    const isFull = known.size >= MOST_RESOURCES;
    const hasRoom = isAdmitted.map((admitted) => admitted && !isFull);
    for (const row = new Rows(sheet); isFull && row.next();)
      if (sheet.results[row.result]?.outcome !== 'rejected') hasRoom[row.resource] = true;
    return sheet.resources.map((name, place) => {
      if (known.has(name)) return name;
      if (!hasRoom[place]) return OTHER_RESOURCES;
      known.set(name, connectorOf(name) ?? name);
      return name;
    });
  }

  #groupOf(name: string): Group {
    const zeros = () => this.points.map(() => 0);
    const group = this.groups.get(name) ?? {
      name,
      tally: new Tally(),
      calls: zeros(),
      errors: zeros(),
    };
    this.groups.set(name, group);
    return group;
  }

  #causeOf(source: string, result: Result, trouble: Trouble): Cause {
    const key = `${result.outcome} ${result.errorCode} ${source}`;
    const cause = this.causes.get(key) ?? { ...result, trouble, source, calls: 0 };
    this.causes.set(key, cause);
    return cause;
  }
}

import type { ParseError } from 'jsonc-parser';
import { Problem } from '../problem.ts';
import { type Document, isSettings, readDocuments } from './document.ts';
import { KEYS_LOOKED_FOR, type Located, locateServers, type Locations } from './locate.ts';
import { type Entry, type Input, Skip } from './model.ts';
import { nameAfter } from './names.ts';
import { flattened, isDisabled, isText, toolFilterOf } from './settings.ts';
import { readTarget } from './target.ts';

const MAX_ENTRIES = 1_000;

/**
 * The servers of a client's configuration, in the file's order.
 * @throws a `Problem` if the text is not JSON, or has no place for servers
 */
export function readEntries(text: string): Entry[] {
  const documents = readDocuments(text).map((document) => ({
    document,
    found: document.root && locateServers(document.root),
  }));
  if (documents.flatMap(({ found }) => found?.entries ?? []).length > MAX_ENTRIES) {
    throw new Problem(
      400,
      'too_many_servers',
      `The text lists more than ${MAX_ENTRIES} servers. Import it in parts.`,
    );
  }
  const entries = documents.flatMap(({ document, found }) => entriesOf(document, found));
  if (!documents.some(({ found }) => found?.hasList))
    throw new Problem(400, 'no_servers', `The text lists no MCP servers. ${KEYS_LOOKED_FOR}`);
  return entries;
}

function entriesOf(document: Document, found: Locations | undefined): Entry[] {
  const located = found?.entries ?? [];
  const faults = faultsByEntry(document, located);
  const inputs = inputsOf(document, found);
  return located.map((place) => readEntry(document, place, inputs, faults.get(place)));
}

/** A slip inside one entry spoils only that one. Anywhere else, it puts the whole text in doubt. */
function faultsByEntry(document: Document, located: Located[]): Map<Located, ParseError> {
  const faults = new Map<Located, ParseError>();
  const refuse = (error: ParseError): never => {
    throw new Problem(
      400,
      'invalid_json',
      `The text is not valid JSON at ${document.describe(error)}.`,
    );
  };
  let at = 0;
  for (const error of document.errors) {
    const endOf = (place: Located): number => place.node.offset + place.node.length;
    let place = located[at];
    while (place && endOf(place) <= error.offset) place = located[++at];
    if (!place || error.offset <= place.node.offset) return refuse(document.errors[0] ?? error);
    if (!faults.has(place)) faults.set(place, error);
  }
  const [first] = faults.values();
  return first && faults.size === located.length ? refuse(first) : faults;
}

function inputsOf(document: Document, found: Locations | undefined): Map<string, Input> {
  const inputs = (found?.inputs ?? []).flatMap((node) => document.valueOf(node)).filter(isSettings);
  return new Map(
    inputs.map(({ id, description, password }) => [
      isText(id) ? id : '',
      { description: isText(description) ? description : undefined, password: password === true },
    ]),
  );
}

function readEntry(
  document: Document,
  { name, project, node }: Located,
  inputs: Map<string, Input>,
  fault: ParseError | undefined,
): Entry {
  const value = document.valueOf(node);
  const settings = isSettings(value) ? flattened(value) : {};
  const given = name ?? [settings.name, settings.id].find(isText);
  const base = { project, line: document.lineOf(node), disabled: isDisabled(settings) };
  try {
    if (fault) throw new Skip(`It is not valid JSON at ${document.describe(fault)}.`);
    if (!isSettings(value)) throw new Skip('It is not an object with a "command" or a "url".');
    const notes: string[] = [];
    const target = readTarget(settings, notes);
    const tools = toolFilterOf(settings);
    return { ...base, name: given ?? nameAfter(target), target, inputs, tools, notes };
  } catch (error) {
    if (!(error instanceof Skip || error instanceof Problem)) throw error;
    return { ...base, name: given ?? 'server', reason: error.message };
  }
}

import pLimit from 'p-limit';
import RE2 from 're2';
import { type ConnectionForm, readConnectionForm } from '../connectors/connection-form.ts';
import { createLocalConnector } from '../connectors/local-create.ts';
import { createConnector } from '../connectors/manage.ts';
import { DEFAULT_TIMEOUT_SECONDS, type Scope } from '../connectors/model.ts';
import { probe } from '../connectors/probe.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import type { Listing } from '../tools/listing.ts';
import { suggestionFor, type Tick } from '../tools/review.ts';
import { type Answers, type Form, formFor } from './forms.ts';
import { identityOf, installedFor } from './installed.ts';
import { type Previewed, previewImport, type Proposal } from './preview.ts';

const AT_ONCE = 8;
/** Each may take a CPU and a gigabyte while it installs. */
const LOCAL_AT_ONCE = 3;
const PROBE_SECONDS = 15;

interface Choice extends Answers {
  /** The entry's place in the preview. */
  id: number;
  connector?: string;
}

export interface ImportRequest {
  text: string;
  /** Left out, every entry that is switched on, as the file has it. */
  choices?: Choice[];
  /** Without choices, the version to pin for each entry that has none. */
  versions?: (string | undefined)[];
  scope: Scope;
  person?: string;
}

type Outcome =
  | { status: 'connected' | 'exists'; connector: string }
  | { status: 'awaiting_authorization'; connector: string; authorizeUrl?: string }
  | { status: 'skipped' | 'failed'; code: string; message: string };

export type ImportResult = Outcome & { id: number; name: string };

/** Each entry succeeds or fails on its own. */
export async function applyImport(
  services: Services,
  request: ImportRequest,
): Promise<ImportResult[]> {
  await services.organization.catchUp();
  const installed = installedFor(services, request.scope);
  const entries = previewImport(request.text, installed);
  const choices =
    request.choices ?? entries.map((_, id): Choice => ({ id, version: request.versions?.[id] }));
  const chosen = choices.map((choice) => {
    const entry = entries[choice.id];
    if (!entry) throw Problem.invalid(`The text has no entry ${choice.id}; preview it again.`);
    return { choice, entry };
  });

  const turns = { remote: pLimit(AT_ONCE), local: pLimit(LOCAL_AT_ONCE) };
  const begun = new Map<string, Promise<Outcome>>();
  const importOne = async (entry: Previewed, choice: Choice): Promise<Outcome> => {
    if (!entry.target) return { status: 'skipped', code: 'unsupported', message: entry.reason };
    if (!request.choices && entry.disabled)
      return { status: 'skipped', code: 'disabled', message: 'The file has it switched off.' };
    if (entry.existing && !choice.fields) return { status: 'exists', connector: entry.existing };

    const form = formFor(entry, choice);
    const identity = identityOf(form);
    const existing = installed.byIdentity.get(identity);
    if (existing) return { status: 'exists', connector: existing };
    const twin = begun.get(identity);
    if (twin) return existsOrFailure(await twin);

    const name = choice.connector ?? entry.connector;
    const inTurn = 'runner' in form ? turns.local : turns.remote;
    const creating = inTurn(() => create(services, request, entry, name, form));
    begun.set(identity, creating);
    return creating;
  };
  return Promise.all(
    chosen.map(async ({ entry, choice }) => ({
      ...(await importOne(entry, choice).catch(failure)),
      id: choice.id,
      name: entry.name,
    })),
  );
}

function existsOrFailure(outcome: Outcome): Outcome {
  return 'connector' in outcome ? { status: 'exists', connector: outcome.connector } : outcome;
}

function failure(error: unknown): Outcome {
  if (!(error instanceof Problem)) throw error;
  return { status: 'failed', code: error.code, message: error.message };
}

async function create(
  services: Services,
  { scope, person }: ImportRequest,
  entry: Proposal,
  name: string,
  form: Form,
): Promise<Outcome> {
  const common = { name, scope, timeoutSeconds: DEFAULT_TIMEOUT_SECONDS };
  if ('runner' in form) {
    const choose = (listings: Listing[]) => ticksFor(entry, listings);
    await createLocalConnector(services, { ...common, form, choose });
    return { status: 'connected', connector: name };
  }

  const remote = { ...common, trust: 'admin', person } as const;
  const target = readConnectionForm(name, form, remote.trust);
  const found = await probe(services.credentials, target, { timeoutSeconds: PROBE_SECONDS });
  if (found.ok) {
    await createConnector(services, { ...remote, form, tools: ticksFor(entry, found.tools) });
    return { status: 'connected', connector: name };
  }
  // A credential that was refused needs mending, not replacing.
  if (!found.error.suggestsOAuth || target.secrets.size > 0)
    throw new Problem(422, found.error.code, found.error.message);
  const withOAuth: ConnectionForm = { ...form, auth: 'oauth' };
  const { authorizeUrl } = await createConnector(services, { ...remote, form: withOAuth });
  return { status: 'awaiting_authorization', connector: name, authorizeUrl };
}

/** A tool that the client held back does not start approved. */
function ticksFor({ target, tools }: Proposal, listings: Listing[]): Tick[] {
  const { only, except = [] } = tools ?? {};
  const ignored = ((target.kind === 'remote' && target.ignoredTools) || []).map(
    (pattern) =>
      new RE2(
        `^${pattern
          .split('*')
          .map((part) => RegExp.escape(part))
          .join('.*')}$`,
        'i',
      ),
  );
  return listings
    .filter(({ discovered }) => discovered.fault === undefined && suggestionFor(discovered).ticked)
    .filter(({ name }) => (only?.includes(name) ?? true) && !except.includes(name))
    .filter(({ name }) => !ignored.some((pattern) => pattern.test(name)))
    .map(({ name }) => ({ name }));
}

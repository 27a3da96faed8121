import { nameTaken } from '../organization/draft.ts';
import { Problem } from '../problem.ts';
import { planOf } from '../sandbox/plan.ts';
import { tryOnWorker, type Watcher } from '../sandbox/trial.ts';
import type { Services } from '../services.ts';
import type { Listing } from '../tools/listing.ts';
import { approveTicked, type Tick } from '../tools/review.ts';
import { addConnector, type ConnectorSettings } from './add.ts';
import { storeDiscovery } from './check.ts';
import { type LocalPackageForm, readLocalPackageForm } from './local.ts';
import type { Connector } from './model.ts';
import type { ConnectionError } from './probe.ts';

const QUOTED_LINES = 3;

export interface NewLocalConnector extends ConnectorSettings, Watcher {
  form: LocalPackageForm;
  /** With nothing chosen, every tool that does not call itself destructive is approved. */
  choose(listings: Listing[]): Tick[] | undefined;
}

/** Stores it only once it has run. The workers then see it, and start its own sandbox. */
export async function createLocalConnector(
  services: Services,
  request: NewLocalConnector,
): Promise<Connector> {
  const { name } = request;
  const target = readLocalPackageForm(name, request.form);
  // Found out later, this would have cost an install.
  if (services.organization.snapshot.connectors.get(name)) throw nameTaken('connectors', name);
  const found =
    services.sandboxes.recall(planOf(target, request.allows)) ??
    (await tryOnWorker(services, target, request));
  if (!found.ok) throw problemOf(found.error);

  const connector = await addConnector(services, request, target, (draft, added) => {
    storeDiscovery(draft, added, found);
    approveTicked(draft, name, found.tools, request.choose(found.tools));
  });
  await services.health.note(connector);
  return connector;
}

function problemOf({ code, message, sandbox }: ConnectionError): Problem {
  const tellsWhy = sandbox?.code === 'exited_at_start' || sandbox?.code === 'install_failed';
  const lines = tellsWhy ? sandbox.output.filter((line) => line.trim()).slice(-QUOTED_LINES) : [];
  const quote = lines.length > 0 ? ` Its output ends: ${lines.join(' / ')}` : '';
  return new Problem(422, sandbox?.code ?? code, message + quote);
}

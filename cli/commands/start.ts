import { setTimeout as sleep } from 'node:timers/promises';
import { applyFile, checkConnectors } from '../../core/config/apply.ts';
import { type OrganizationFile, readOrganizationFile } from '../../core/config/file.ts';
import { checkConnector } from '../../core/connectors/check.ts';
import type { Probe } from '../../core/connectors/probe.ts';
import type { Role } from '../../core/organization/presence.ts';
import type { Services } from '../../core/services.ts';
import { runGateway } from '../gateway.ts';
import { announce } from '../launcher/shell.js';
import { readSettings } from '../settings.ts';
import { print } from './print.ts';

/** Servers that answer by then have their tools ready for the first request. */
const CHECK_PATIENCE_MS = 3_000;
const FIRST_PAUSE_MS = 1_000;
const LAST_PAUSE_MS = 600_000;

export async function start(role: Role): Promise<void> {
  const settings = readSettings(process.env);
  const name = settings.SLUICE_CONFIG;
  if (name === undefined) return runGateway(settings, { role });
  // A replica that restarts with yesterday's file would undo today's.
  if (role !== 'all') {
    announce('SLUICE_CONFIG is not applied by a process with a --role; use config:apply.');
    return runGateway(settings, { role });
  }
  const file = await readOrganizationFile(name, process.env);
  return runGateway(settings, { role, prepare: (services) => applyAtStart(services, file) });
}

async function applyAtStart(services: Services, file: OrganizationFile): Promise<void> {
  const { log } = services;
  const { revision, changes, warnings, toCheck } = await applyFile(services, file);
  print([...file.findings.warnings, ...warnings], process.stderr);
  log.info({ file: file.name, revision, changes: changes.length }, 'The file is applied');
  const checking = checkConnectors(services, toCheck, (connector, probe) => {
    if (probe.ok) return;
    log.warn({ connector, code: probe.error.code }, 'A connector failed its check');
    // Whatever ends this early, the next round of checks makes up for it.
    if (isSilent(probe)) awaitLateServer(services, connector).catch(() => {});
  });
  await Promise.race([checking, sleep(CHECK_PATIENCE_MS, undefined, { ref: false })]);
}

/** A server that starts beside Sluice may be up a moment later, long before the next round. */
async function awaitLateServer(services: Services, name: string): Promise<void> {
  for (let pauseMs = FIRST_PAUSE_MS; pauseMs <= LAST_PAUSE_MS; pauseMs *= 2) {
    await sleep(pauseMs, undefined, { signal: services.stopping });
    const connector = services.organization.snapshot.connectors.get(name);
    if (!connector?.enabled || !connector.connection) return;
    if (!isSilent(await checkConnector(services, name))) return;
  }
}

function isSilent(probe: Probe): boolean {
  return !probe.ok && (probe.error.code === 'unreachable' || probe.error.code === 'timeout');
}

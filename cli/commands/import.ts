import { createReadStream } from 'node:fs';
import getRawBody, { type RawBodyError } from 'raw-body';
import {
  type EntryView,
  previewView,
  resultView,
  type ResultView,
} from '../../api/admin/import-views.ts';
import { MAX_TEXT_BYTES, refuseTooLarge } from '../../core/import/document.ts';
import { type Previewed, previewImport, withVersions } from '../../core/import/preview.ts';
import { Problem } from '../../core/problem.ts';
import { readSettings } from '../settings.ts';
import { print } from './print.ts';

const PREVIEW_WAIT_MS = 5_000;
const APPLY_WAIT_MS = 120_000;

export async function importServers(
  file: string,
  { json, apply }: { json?: boolean; apply?: boolean },
): Promise<void> {
  const { SLUICE_OFFLINE: offline, SLUICE_PUBLIC_URL: publicUrl } = readSettings(process.env);
  const text = await readText(file);
  const read = previewImport(text);
  const entries = offline
    ? read
    : await withVersions(read, apply ? APPLY_WAIT_MS : PREVIEW_WAIT_MS);

  if (!apply) {
    const preview = previewView(entries, offline);
    if (json) return console.log(JSON.stringify(preview, null, 2));
    return print(preview.message ? [preview.message] : preview.entries.flatMap(describeEntry));
  }
  const results = await applyAll(text, entries);
  if (results.some(({ status }) => status === 'failed')) process.exitCode = 1;
  if (json) return console.log(JSON.stringify({ results }, null, 2));
  print(results.map((result) => describeResult(result, entries[result.id], publicUrl)));
}

async function readText(file: string): Promise<string> {
  const stream = file === '-' ? process.stdin : createReadStream(file);
  const bytes = await getRawBody(stream, { limit: MAX_TEXT_BYTES }).catch((error: RawBodyError) => {
    if (error.type === 'entity.too.large') refuseTooLarge();
    throw Problem.invalid(`Cannot read ${file}: ${error.message}.`);
  });
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw Problem.invalid(`${file} is not UTF-8 text. Save it as UTF-8.`);
  }
}

async function applyAll(text: string, entries: Previewed[]): Promise<ResultView[]> {
  const { besideRunningSluice } = await import('../beside.ts');
  const { applyImport } = await import('../../core/import/apply.ts');
  const versions = entries.map((entry) => (entry.target && entry.latestVersion) ?? undefined);
  const results = await besideRunningSluice((services) =>
    applyImport(services, { text, versions, scope: { kind: 'organization' } }),
  );
  return results.map(resultView);
}

function describeEntry(entry: EntryView): string[] {
  if (entry.kind === 'skipped') return [`${entry.name}: skipped. ${entry.reason}`];
  const command = [entry.runner, entry.package, entry.entry, ...entry.args].filter(Boolean);
  const secrets = [...entry.headers, ...entry.env].filter(({ secret }) => secret);
  const names = (list: { name: string }[]): string => list.map(({ name }) => name).join(', ');
  const offer = entry.latest_version ? `; the current version is ${entry.latest_version}` : '';
  const details = [
    entry.url ?? command.join(' '),
    entry.kind === 'stdio' && (entry.version ? `Version ${entry.version}` : `Not pinned${offer}`),
    secrets.length > 0 && `To the vault: ${names(secrets)}`,
    entry.fields.length > 0 && `To fill in: ${names(entry.fields)}`,
    entry.disabled && 'The file has it switched off.',
    ...entry.notes,
  ];
  return [
    `${entry.name}: ${entry.kind === 'remote' ? 'remote' : 'local'}, as "${entry.connector}"`,
    ...details.filter(Boolean).map((detail) => `  ${detail}`),
  ];
}

function describeResult(
  { name, status, connector, error }: ResultView,
  entry: Previewed | undefined,
  publicUrl: string,
): string {
  const pinned = entry?.target && entry.latestVersion ? `, pinned to ${entry.latestVersion}` : '';
  const fix =
    error?.code === 'missing_fields' ? ` Do so in the file, or at ${publicUrl}/import` : '';
  const sentences: Record<ResultView['status'], string> = {
    connected: `connected as "${connector}"${pinned}`,
    awaiting_authorization: `authorize it at ${publicUrl}/connectors/${connector}`,
    exists: `already there as "${connector}"`,
    skipped: `skipped. ${error?.message}`,
    failed: `failed. ${error?.message}${fix}`,
  };
  return `${name}: ${sentences[status]}`;
}

import { readFileSync } from 'node:fs';
import { createSecureContext, getCACertificates } from 'node:tls';
import type { TLSConfig } from '@temporalio/client';
import { StartupError } from '../../core/problem.ts';
import type { Settings } from '../settings.ts';

/** What the client and the worker both connect with. */
export interface TemporalConnection {
  address: string;
  tls: TLSConfig | false;
  apiKey?: string;
}

const FILE_SETTINGS = [
  'TEMPORAL_TLS_SERVER_CA_CERT_PATH',
  'TEMPORAL_TLS_CLIENT_CERT_PATH',
  'TEMPORAL_TLS_CLIENT_KEY_PATH',
] as const;

/** The settings have the names and meanings that Temporal's own CLI gives them. */
export function temporalConnection(address: string, settings: Settings): TemporalConnection {
  if (!settings.TEMPORAL_ADDRESS) return { address, tls: false };
  const { TEMPORAL_API_KEY: apiKey, TEMPORAL_TLS_SERVER_NAME: serverNameOverride } = settings;
  const impliesTls = apiKey || serverNameOverride || FILE_SETTINGS.some((name) => settings[name]);
  if (!(settings.TEMPORAL_TLS ?? impliesTls)) return { address, tls: false, apiKey };

  const [authority, crt, key] = FILE_SETTINGS.map((name) => readPem(name, settings[name]));
  const tls = {
    serverNameOverride,
    // The worker's native half would otherwise trust other authorities than the client does.
    serverRootCACertificate: authority ?? Buffer.from(trustedAuthorities().join('\n')),
    clientCertPair: certificatePair(crt, key),
  };
  return { address, tls, apiKey };
}

function trustedAuthorities(): string[] {
  return [...new Set([...getCACertificates(), ...getCACertificates('system')])];
}

function readPem(setting: string, path: string | undefined): Buffer | undefined {
  if (path === undefined) return undefined;
  let content: Buffer;
  try {
    content = readFileSync(path);
  } catch (error) {
    // Not the path: someone may have put the key itself there.
    const { code } = error as NodeJS.ErrnoException;
    throw new StartupError(`${setting} must be the path of a file that Sluice can read (${code}).`);
  }
  if (content.includes('-----BEGIN ')) return content;
  throw new StartupError(`${setting} must name a PEM file.`);
}

function certificatePair(crt?: Buffer, key?: Buffer): TLSConfig['clientCertPair'] {
  if (!crt && !key) return undefined;
  const names = 'TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH';
  if (!crt || !key) throw new StartupError(`Set both ${names}, or neither.`);
  try {
    createSecureContext({ cert: crt, key });
  } catch {
    throw new StartupError(`${names} must name a certificate and its key, with no passphrase.`);
  }
  return { crt, key };
}

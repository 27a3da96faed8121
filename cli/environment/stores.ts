import envPaths from 'env-paths';
import { z } from 'zod';
import { longSecret, setting, text } from './values.ts';

const FOUND = '[Found or fetched](operations.md#embedded-servers)';

export const DATA_SETTINGS = {
  SLUICE_DATA_DIR: setting(
    z.string().default(envPaths('sluice', { suffix: '' }).data),
    'The embedded databases and generated secrets',
    "The user's data folder",
  ),
  SLUICE_SECRET_KEY: setting(
    longSecret,
    'Opens the vault; 32 characters or more. Required with `MONGODB_URI`.',
    'Generated, as `secret.key` in the data folder',
  ),
  SLUICE_PREVIOUS_SECRET_KEY: setting(
    longSecret,
    'The key before it, while you [change it](backup.md#rotating-keys)',
  ),
  MONGODB_URI: setting(
    z
      .string({ error: 'a mongodb:// or mongodb+srv:// address' })
      .regex(/^mongodb(\+srv)?:\/\//)
      .optional(),
    "A replica set, with the database's name in the address",
    'Embedded',
  ),
  SLUICE_MONGOD_PATH: setting(text, 'The program to run as the embedded MongoDB', FOUND),
};

export const TEMPORAL_SETTINGS = {
  TEMPORAL_ADDRESS: setting(
    z
      .string({ error: 'a host and port, such as temporal:7233' })
      .regex(/^[^/\s]+:\d+$/)
      .optional(),
    'Host and port',
    'Embedded',
  ),
  TEMPORAL_NAMESPACE: setting(z.string().default('default'), 'Each organization needs its own'),
  TEMPORAL_API_KEY: setting(
    z
      .string({ error: 'one line with no spaces' })
      .regex(/^[!-~]+$/)
      .optional(),
    'Sent as a bearer token with every request',
  ),
  TEMPORAL_TLS: setting(
    z.stringbool({ error: 'true or false' }).optional(),
    '`true` or `false`',
    'On, if the key or any `TEMPORAL_TLS_` setting is set',
  ),
  TEMPORAL_TLS_SERVER_NAME: setting(text, "The name in the server's certificate", 'The host'),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: setting(
    text,
    'The only authority to trust',
    "Node's, the system's and `NODE_EXTRA_CA_CERTS`",
  ),
  TEMPORAL_TLS_CLIENT_CERT_PATH: setting(text, 'A client certificate, as PEM'),
  TEMPORAL_TLS_CLIENT_KEY_PATH: setting(text, 'Its key, as PEM'),
  SLUICE_TEMPORAL_PATH: setting(text, 'The program to run as the embedded Temporal', FOUND),
};

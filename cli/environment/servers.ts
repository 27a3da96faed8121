import { z } from 'zod';
import { bytes, off, seconds, setting, sourceAddress, text } from './values.ts';

/** For these, an empty value is not an unset one: it turns the source off. */
export const SOURCE_ADDRESSES = {
  MCP_REGISTRY_URL: setting(
    sourceAddress('https://api.mcp.github.com/v0.1/servers'),
    "Any registry with the MCP Registry API (v0.1, or the flat v0): the official one, or your company's. Give its root or its list of servers. Empty turns it off.",
  ),
  DOCKER_CATALOG_URL: setting(
    sourceAddress('https://desktop.docker.com/mcp/catalog/v3/catalog.yaml'),
    'A catalog of version 2 or 3, as YAML or JSON, or a single `server.yaml`. Empty turns it off.',
  ),
};

export const CONNECTOR_SETTINGS = {
  ...SOURCE_ADDRESSES,
  MCP_REGISTRY_TTL_S: setting(seconds(24 * 3_600), 'Seconds between syncs of both'),
  SLUICE_OFFLINE: setting(
    off,
    '`1` stops every fetch of registries, catalogs and icons. What was fetched before stays listed.',
  ),
  CONNECTOR_CHECK_MIN: setting(
    z.coerce
      .number({ error: 'a number of minutes up to 10080, or 0 for no checks' })
      .min(0)
      .max(10_080)
      .default(30),
    'Minutes between [checks](connectors.md#checks); `0` turns them off',
  ),
};

export const SANDBOX_SETTINGS = {
  SLUICE_SANDBOX_DRIVER: setting(
    z
      .enum(['auto', 'docker', 'bubblewrap', 'kubernetes', 'off'], {
        error: 'auto, docker, bubblewrap, kubernetes or off',
      })
      .default('auto'),
    'The [driver](sandboxes.md#drivers): `docker`, `bubblewrap`, `kubernetes` or `off`',
  ),
  SLUICE_SANDBOX_IMAGE: setting(text, "The runner's image", 'Built on first use'),
  SLUICE_SANDBOX_NAMESPACE: setting(text, 'Where sandboxes run on [Kubernetes](kubernetes.md)'),
  SLUICE_SANDBOX_HOST: setting(
    z
      .string({ error: 'the IP address or host name at which other processes reach this worker' })
      .regex(/^(?!0\.0\.0\.0$|::$)[\w.:-]+$/)
      .default('127.0.0.1'),
    "Where other processes reach this worker's sandboxes",
  ),
  MCP_STDIO_MEM: setting(bytes('1g', 128), "Each sandbox's [memory](sandboxes.md#limits)", '`1g`'),
  MCP_STDIO_TMP: setting(bytes('1g', 16), 'Its writable space', '`1g`'),
  MCP_STDIO_CPUS: setting(
    z.coerce.number({ error: 'a number of CPUs, such as 0.5 or 2' }).min(0.01).default(1),
    'Its processors',
  ),
};

import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { DataFolder } from './data-folder.ts';

export const LOOPBACK = '127.0.0.1';

/** The same port as last time while it is free, so that links and bookmarks keep working. */
export async function steadyPort(folder: DataFolder, name: string): Promise<number> {
  const file = `${name}.port`;
  const port = await tryPort(Number(folder.read(file) ?? 0)).catch(() => tryPort(0));
  folder.write(file, String(port));
  return port;
}

async function tryPort(wanted: number): Promise<number> {
  const server = createServer().listen(wanted, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

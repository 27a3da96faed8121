import type { Logger } from 'pino';
import { request } from 'undici';
import type { Settings } from '../settings.ts';
import { Child } from './child.ts';
import type { DataFolder } from './data-folder.ts';
import { LOOPBACK, steadyPort } from './ports.ts';
import { provideProgram, TEMPORAL } from './programs.ts';

export interface TemporalServer {
  address: string;
  uiUrl?: string;
}

/** Its UI has no sign-in, so it stays on loopback wherever Sluice listens. */
export async function startTemporal(
  folder: DataFolder,
  settings: Settings,
  log: Logger,
  stack: AsyncDisposableStack,
): Promise<TemporalServer> {
  const program = await provideProgram(TEMPORAL, settings);
  const child = stack.use(new Child('temporal', folder, log));
  await child.stop();

  const port = await steadyPort(folder, 'temporal');
  const uiPort = await steadyPort(folder, 'temporal-ui');
  const uiUrl = `http://${LOOPBACK}:${uiPort}`;
  const args = [
    'server',
    'start-dev',
    `--db-filename=${folder.path('temporal.db')}`,
    `--ip=${LOOPBACK}`,
    `--port=${port}`,
    `--ui-port=${uiPort}`,
    `--namespace=${settings.TEMPORAL_NAMESPACE}`,
    '--log-level=error',
  ];
  await child.start({ program, args, env: { TEMPORAL_VERSION_CHECK_DISABLED: '1' } }, async () => {
    const { statusCode, body } = await request(
      `${uiUrl}/api/v1/namespaces/${settings.TEMPORAL_NAMESPACE}`,
      { reset: true },
    );
    await body.dump();
    if (statusCode !== 200) throw new Error('Temporal is not ready yet');
  });
  return { address: `${LOOPBACK}:${port}`, uiUrl };
}

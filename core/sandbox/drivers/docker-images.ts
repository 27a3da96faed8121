import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { pack } from 'tar-stream';
import { runnerSources, SOURCE_ROOT } from '../../../runner/pack.ts';
import { SandboxFailure } from '../driver.ts';
import { fingerprint } from './names.ts';

const DOCKERFILE = 'runner/Dockerfile';
const NOT_FOUND = /manifest unknown|not found|pull access denied|does not exist/i;

interface Progress {
  stream?: string;
  error?: string;
}

/** The tag follows from the sources, so a new release of Sluice builds an image of its own. */
export async function provideRunnerImage(
  docker: Docker,
  print: (line: string) => void,
): Promise<string> {
  const files = [DOCKERFILE, ...runnerSources()].map((name) => ({
    name,
    text: readFileSync(join(SOURCE_ROOT, name), 'utf8'),
  }));
  const tag = `mcp-stdio-runner:${fingerprint(...files.map(({ text }) => text))}`;
  if (await hasImage(docker, tag)) return tag;

  const context = pack();
  for (const { name, text } of files) context.entry({ name }, text);
  context.finalize();
  const options = { t: tag, dockerfile: DOCKERFILE, forcerm: true };
  await follow(docker, await docker.buildImage(Readable.from(context), options), print).catch(
    (error: Error) => {
      throw new Error(`Docker could not build the runner image (${error.message}).`);
    },
  );
  return tag;
}

export async function provideImage(
  docker: Docker,
  image: string,
  signal: AbortSignal,
  onPull: () => void,
): Promise<void> {
  if (await hasImage(docker, image)) return;
  onPull();
  try {
    await follow(docker, await docker.pull(image, { abortSignal: signal }), () => {});
  } catch (error) {
    const { message } = error as Error;
    throw NOT_FOUND.test(message)
      ? new SandboxFailure('package_not_found', `The registry does not have the image ${image}.`)
      : new SandboxFailure('install_failed', `Docker could not pull ${image}: ${message.trim()}`);
  }
}

export function ignoreStatus(...statuses: number[]): (error: { statusCode?: number }) => undefined {
  return (error) => {
    if (!statuses.includes(error.statusCode ?? 0)) throw error;
  };
}

async function hasImage(docker: Docker, name: string): Promise<boolean> {
  return (await docker.getImage(name).inspect().catch(ignoreStatus(404))) !== undefined;
}

/** The engine answers 200, and reports a failure as one more step. */
function follow(
  docker: Docker,
  progress: NodeJS.ReadableStream,
  print: (line: string) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    docker.modem.followProgress(
      progress,
      (error, steps: Progress[]) => {
        const failure = error?.message ?? steps.find((step) => step.error)?.error;
        if (failure) reject(new Error(failure));
        else resolve();
      },
      ({ stream }: Progress) => {
        if (stream?.trim()) print(stream.trim());
      },
    );
  });
}

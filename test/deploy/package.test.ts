import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../../cli/launcher/shell.js';
import { adminClient } from '../support/admin.ts';
import { wireClient } from '../support/agent.ts';
import { freePort } from '../support/ports.ts';
import { textOf } from '../support/scene.ts';
import { run, useScratch } from './support/programs.ts';

const ADMIN_TOKEN = 'a'.repeat(32);
const TIMEOUT_MS = 600_000;
const scratch = useScratch();

const userNode = process.env.npm_node_execpath ?? process.execPath;
/** Another user's shell, with the Node that started `npm run`, which may be 20. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_(registry|cache)$)|NODE_ENV)/.test(name),
    ),
  ),
  PATH: [dirname(userNode), process.env.PATH].join(delimiter),
  npm_config_prefer_offline: 'true',
};

async function expectDemoToRunGovernedCalls(program) {
  const url = `http://127.0.0.1:${await freePort()}`;
  const demo = scratch.start(program, ['demo'], {
    env: { ...env, SLUICE_PORT: new URL(url).port, SLUICE_ADMIN_TOKEN: ADMIN_TOKEN },
  });
  try {
    const key = /Bearer ([^"]+)/.exec(await demo.printed('Ctrl-C'))[1];
    const [agent, admin] = [wireClient({ url }, key), adminClient(url, ADMIN_TOKEN)];
    expect(textOf(await agent.call('shop__get_order', { order_id: 'A-1001' }))).toContain(
      'Desk lamp',
    );
    const [waiting] = (await admin.get('/api/approvals?status=pending')).items;
    await admin.decide(waiting.id, 'approve');
    expect(textOf(await agent.collect(waiting.id))).toContain('refunded');
    expect(await (await fetch(url)).text()).toContain('/_app/');
  } finally {
    demo.child.kill('SIGTERM');
    await demo.exited;
  }
}

test.concurrent(
  'installed from `npm pack`, the demo runs governed calls, and the runner is whole',
  async () => {
    await run('npm', ['pack', '--pack-destination', scratch.folder], { cwd: projectRoot, env });
    const tarball = readdirSync(scratch.folder).find((name) => name.endsWith('.tgz'));
    const prefix = scratch.path('global');
    await run(
      'npm',
      ['install', '--global', '--ignore-scripts', `--prefix=${prefix}`, `./${tarball}`],
      { cwd: scratch.folder, env },
    );
    await expectDemoToRunGovernedCalls(join(prefix, 'bin/sluice'));

    const built = join(prefix, 'lib/node_modules/sluice/build/package');
    expect(existsSync(join(built, 'runner/Dockerfile'))).toBe(true);
    await run(process.execPath, [join(built, 'runner/pack.js'), scratch.path('runner')]);
    const runner = run(process.execPath, [scratch.path('runner/runner/main.mjs')], {
      env: { SLUICE_RUNNER_PORT: '1' },
    });
    await expect(runner).rejects.toThrow('SLUICE_RUNNER_PORT needs SLUICE_RUNNER_TOKEN');
  },
  TIMEOUT_MS,
);

test.concurrent(
  'installed from a git URL, the demo runs governed calls',
  async () => {
    // The files as they are now, committed or not.
    const listed = await run(
      'git',
      ['ls-files', '-z', '--cached', '--others', '--exclude-standard'],
      { cwd: projectRoot },
    );
    for (const file of listed
      .split('\0')
      .filter((name) => name && existsSync(join(projectRoot, name))))
      cpSync(join(projectRoot, file), scratch.path('repository', file));
    const git = (...args) => run('git', args, { cwd: scratch.path('repository') });
    await git('init');
    await git('add', '.');
    await git(
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '--message=all',
    );

    const project = scratch.path('project');
    mkdirSync(project);
    // Spares minutes of compiling for a Node that may not be the one that Sluice runs on.
    writeFileSync(join(project, 'package.json'), JSON.stringify({ allowScripts: { re2: false } }));
    await run('npm', ['install', `git+file://${scratch.path('repository')}`], {
      cwd: project,
      env,
    });
    await expectDemoToRunGovernedCalls(join(project, 'node_modules/.bin/sluice'));
  },
  TIMEOUT_MS,
);

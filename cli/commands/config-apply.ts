import { applyFile, checkConnectors } from '../../core/config/apply.ts';
import { readOrganizationFile } from '../../core/config/file.ts';
import { besideRunningSluice } from '../beside.ts';
import { changeLines, discoveryReport } from './config-report.ts';
import { print } from './print.ts';

export async function applyToRunningSluice(name: string): Promise<void> {
  const file = await readOrganizationFile(name, process.env);
  await besideRunningSluice(async (services) => {
    const { revision, changes, warnings, toCheck } = await applyFile(services, file);
    print([
      ...file.findings.warnings,
      ...warnings,
      changes.length > 0
        ? `Applied ${name} as revision ${revision}:`
        : `Nothing to change: revision ${revision} already matches ${name}.`,
      ...changeLines(changes),
    ]);
    await checkConnectors(services, toCheck, (connector, probe) => {
      const report = discoveryReport(services.organization.snapshot, connector, probe);
      print([...report.lines, ...report.warnings]);
    });

    const { revision: latest } = services.organization.snapshot;
    const behind = await services.presence.untilAllHold(latest);
    print(
      behind.map(
        ({ role, host, revision }) =>
          `warning: The process on ${host} (${role}) still holds revision ${revision}, not ${latest}.`,
      ),
    );
  });
}

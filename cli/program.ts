import { Command, Option } from 'commander';
import { SLUICE_INFO } from '../core/protocol/messages.ts';

// Each command loads its own code, so that a quick one does not wait for the server's.
export const program = new Command('sluice')
  .description('A gateway between AI agents and the MCP servers they use')
  .version(SLUICE_INFO.version);

program
  .command('start', { isDefault: true })
  .description('run the API and the worker')
  .addOption(new Option('--role <role>', 'run only one of them').choices(['api', 'worker']))
  .action(async ({ role }: { role?: 'api' | 'worker' }) => {
    const { start } = await import('./commands/start.ts');
    await start(role ?? 'all');
  });

program
  .command('demo')
  .description('run in a throw-away folder, with a sample connector, team and agent')
  .action(async () => {
    const { demo } = await import('./commands/demo.ts');
    await demo();
  });

program
  .command('config:check')
  .description('validate an organization file, with no server running')
  .argument('<file>')
  .action(async (file: string) => {
    const { checkFile } = await import('./commands/config-check.ts');
    await checkFile(file);
  });

program
  .command('preflight')
  .description('show what applying a file would do, and reach its connectors; changes nothing')
  .argument('<file>')
  .option('--against <period>', 'hold the calls of the last period, such as 7d, against the file')
  .option('--strict', 'exit with 1 if there is a warning')
  .action(async (file: string, options: { against?: string; strict?: boolean }) => {
    const { preflight } = await import('./commands/preflight.ts');
    await preflight(file, options);
  });

program
  .command('config:export')
  .description('print the running organization as YAML')
  .option('--take-over', 'write it so that applying it takes over what the console keeps')
  .action(async (options: { takeOver?: boolean }) => {
    const { printExport } = await import('./commands/config-export.ts');
    await printExport(options);
  });

program
  .command('config:schema')
  .description("print the JSON Schema of an organization's file, for editors")
  .action(async () => {
    const { jsonSchema } = await import('../core/config/schema.ts');
    process.stdout.write(`${JSON.stringify(jsonSchema(), null, 2)}\n`);
  });

program
  .command('config:apply')
  .description('swap an organization file into the running Sluice, whole or not at all')
  .argument('<file>')
  .action(async (file: string) => {
    const { applyToRunningSluice } = await import('./commands/config-apply.ts');
    await applyToRunningSluice(file);
  });

program
  .command('import')
  .description("preview what a client's mcpServers file would import")
  .argument('<file>')
  .option('--json', 'print the preview as JSON')
  .option('--apply', 'import it into the running Sluice')
  .action(async (file: string, options: { json?: boolean; apply?: boolean }) => {
    const { importServers } = await import('./commands/import.ts');
    await importServers(file, options);
  });

program
  .command('password:reset')
  .description("end a person's password, and print a link with which they choose another")
  .argument('<email>')
  .action(async (email: string) => {
    const { resetPassword } = await import('./commands/password-reset.ts');
    await resetPassword(email);
  });

program
  .command('audit:verify')
  .description('find records that were changed, removed or inserted, and print a head to keep')
  .option('--head <head>', 'also check that all is still there that an earlier head covered')
  .option('--json', 'print the report as JSON')
  .action(async (options: { head?: string; json?: boolean }) => {
    const { verifyAudit } = await import('./commands/audit-verify.ts');
    await verifyAudit(options);
  });

program
  .command('backup')
  .description('save the running Sluice, as of one instant, in an encrypted file')
  .argument('[file]', 'a new file, or - for standard output (default: named by the time)')
  .action(async (file?: string) => {
    const { backUp } = await import('./commands/backup.ts');
    await backUp(file);
  });

program
  .command('restore')
  .description('put a backup into the database of a stopped Sluice')
  .argument('<file>')
  .option('--replace', 'discard what the database holds')
  .action(async (file: string, options: { replace?: boolean }) => {
    const { restore } = await import('./commands/restore.ts');
    await restore(file, options);
  });

program
  .command('secrets:rotate')
  .description('encrypt all secrets under a new key, while Sluice runs')
  .action(async () => {
    const { rotate } = await import('./commands/secrets-rotate.ts');
    await rotate();
  });

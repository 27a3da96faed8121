import { HEAD_FORM, type Report, verifyRecords } from '../../core/audit/verify.ts';
import { Problem, StartupError } from '../../core/problem.ts';
import { isDatabaseError } from '../../core/storage/database.ts';
import { counted } from '../../core/words.ts';
import { besideRunningSluice } from '../beside.ts';
import { print } from './print.ts';

export async function verifyAudit(options: { head?: string; json?: boolean }): Promise<void> {
  const head = options.head?.trim();
  if (head !== undefined && !HEAD_FORM.test(head))
    throw Problem.invalid('--head takes what audit:verify printed after "Head:", in one word.');
  const report = await besideRunningSluice((services) => verifyRecords(services, head)).catch(
    (error: unknown) => {
      if (!isDatabaseError(error)) throw error;
      throw new StartupError(
        `The verification could not finish, and says nothing either way (${(error as Error).message}).`,
      );
    },
  );
  print(options.json ? [JSON.stringify(asJson(report))] : asLines(report));
  if (report.findingCount > 0) process.exitCode = 1;
}

function asJson(report: Report): object {
  const { records, chains, retention, head, findings, findingCount } = report;
  return {
    ok: findingCount === 0,
    records,
    chains,
    removed_before: retention?.before ?? null,
    head,
    given_head_outlived: report.isGivenHeadOutlived,
    finding_count: findingCount,
    findings,
  };
}

function asLines(report: Report): string[] {
  const { records, chains, retention, head, findings, findingCount } = report;
  const unlisted = findingCount - findings.length;
  const checked = `Checked ${counted(records, 'record')} in ${counted(chains, 'chain')}`;
  return [
    ...findings.map(({ message }) => message),
    ...(unlisted > 0 ? [`And ${counted(unlisted, 'more finding')}.`] : []),
    findingCount === 0
      ? `${checked}: all is as Sluice wrote it.`
      : `${checked}: ${counted(findingCount, 'sign')} of tampering.`,
    ...(retention
      ? [
          `Calls before ${retention.before.toISOString()} are past a retention of ${counted(retention.days, 'day')}, and may be absent.`,
        ]
      : []),
    ...(report.isGivenHeadOutlived
      ? ['The head that you gave is older than that, so it proves nothing any more.']
      : []),
    `Head: ${head}`,
    'Keep it outside the database. Given as --head, it shows if the newest records were cut off.',
  ];
}

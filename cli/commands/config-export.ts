import { exportOrganization } from '../../core/config/export.ts';
import { besideRunningSluice } from '../beside.ts';

export function printExport(options: { takeOver?: boolean }): Promise<void> {
  return besideRunningSluice(async ({ organization }) => {
    process.stdout.write(exportOrganization(organization.snapshot, options));
  });
}

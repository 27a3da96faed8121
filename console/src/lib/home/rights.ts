import { can, managesSettings } from '../session.ts';

/** Whether the viewer can take every step of the checklist. */
export function setsUpSluice(): boolean {
  return managesSettings() && can('agents.manage') && can('requests.read');
}

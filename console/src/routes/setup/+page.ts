import { redirect } from '@sveltejs/kit';
import { api } from '#lib/api/client.ts';
import type { PageLoad } from './$types';

export const load: PageLoad = async () => {
  if (!(await api('GET /api/session')).needs_setup) redirect(307, '/');
};

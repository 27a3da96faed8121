import { redirect } from '@sveltejs/kit';
import { api } from '#lib/api/client.ts';
import type { PageLoad } from './$types';

export const load: PageLoad = async ({ url }) => {
  const { needs_setup, sso } = await api('GET /api/session', {
    query: { error: url.searchParams.get('error')?.slice(0, 100) },
  });
  // A script may have invited people before there is an owner.
  if (needs_setup && !sso && !url.searchParams.has('invited')) redirect(307, '/setup');
  return { sso };
};

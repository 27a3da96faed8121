import { error, redirect } from '@sveltejs/kit';
import { api } from '#lib/api/client.ts';
import { signInAddress } from '#lib/session.ts';
import type { LayoutLoad } from './$types';

export const load: LayoutLoad = async ({ url, untrack }) => {
  const { person, needs_setup } = await api('GET /api/session').catch(({ message }: Error) =>
    error(503, message),
  );
  if (!person) redirect(307, needs_setup ? '/setup' : untrack(() => signInAddress(url)));
  return { person };
};

import { error, redirect } from '@sveltejs/kit';
import { api, ApiError } from '#lib/api/client.ts';
import { faultAdvice } from '#lib/inbound/words.ts';
import { signInAddress } from '#lib/session.ts';
import type { PageLoad } from './$types';

export const load: PageLoad = async ({ params: { id }, url }) => {
  if (!id) return { fault: faultAdvice(url.searchParams.get('error') ?? 'stale') };
  const { person } = await api('GET /api/session').catch(({ message }: Error) =>
    error(503, message),
  );
  if (!person) redirect(307, signInAddress(url));
  try {
    const request = await api('GET /api/consents/{id}', { params: { id } });
    return { person, open: { id, person, request } };
  } catch (failure) {
    if (!(failure instanceof ApiError)) throw failure;
    return { fault: failure.message };
  }
};

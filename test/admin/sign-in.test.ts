import { beforeAll, expect, test } from 'vitest';
import { sluiceForFile } from '../support/scene.ts';

const sluice = await sluiceForFile({
  role: 'api',
  env: { SLUICE_PUBLIC_URL: 'https://sluice.example.com' },
});

const OWNER = { name: 'Owner', email: 'owner@example.com', password: 'caf\u00e9 with a view' };
const token = new URL(sluice.setupLink).hash.split('=')[1];

async function browse(method, path, { body, cookie = '' } = {}) {
  const response = await fetch(`${sluice.url}/api/${path}`, {
    method,
    headers: { 'content-type': 'application/json', cookie },
    body: JSON.stringify(body),
  });
  const [setCookie] = response.headers.getSetCookie();
  const text = await response.text();
  return {
    status: response.status,
    body: text && JSON.parse(text),
    setCookie,
    cookie: setCookie?.split(';')[0],
  };
}
const setUp = (fields) => browse('POST', 'setup', { body: { ...OWNER, token, ...fields } });
const signIn = (email, password) => browse('POST', 'session', { body: { email, password } });

let firstVisit;
beforeAll(async () => {
  firstVisit = {
    session: await browse('GET', 'session'),
    guessed: await setUp({ token: 'a guess' }),
    weak: await setUp({ password: 'short' }),
    rivals: await Promise.all([setUp(), setUp()]),
  };
});

test('the printed link, and nothing else, creates one owner', async () => {
  const { session, guessed, weak, rivals } = firstVisit;
  expect(sluice.setupLink).toMatch(/^https:\/\/sluice\.example\.com\/setup#/);
  expect(session.body).toEqual({ needs_setup: true, person: null });
  expect([guessed.status, weak.status]).toEqual([403, 400]);
  expect(new Set(rivals.map((reply) => reply.status))).toEqual(new Set([201, 409]));
  expect((await browse('GET', 'session')).body).toEqual({ needs_setup: false, person: null });
});

test('a session is a guarded cookie that works until its owner signs out', async () => {
  const { cookie, setCookie } = await signIn(OWNER.email, OWNER.password);
  for (const flag of ['httponly', 'samesite=lax', 'secure']) expect(setCookie).toContain(flag);
  expect((await browse('GET', 'teams', { cookie })).status).toBe(200);
  expect((await browse('GET', 'teams', { cookie: `${cookie}x` })).status).toBe(401);

  await browse('DELETE', 'session', { cookie });
  expect((await browse('GET', 'teams', { cookie })).status).toBe(401);
});

test('a session is stored only as a hash, and ends when its time is up', async () => {
  const { cookie } = await signIn(OWNER.email, OWNER.password);
  await sluice.withDatabase(async (database) => {
    const sessions = database.collection('sessions');
    expect(JSON.stringify(await sessions.find().toArray())).not.toContain(cookie.split('=')[1]);
    await sessions.updateMany({}, { $set: { expiresAt: new Date(Date.now() - 1) } });
  });
  expect((await browse('GET', 'teams', { cookie })).status).toBe(401);
});

test('case and spaces in the address, and the spelling of an accent, do not matter', async () => {
  expect((await signIn(' Owner@Example.com ', 'cafe\u0301 with a view')).status).toBe(200);
});

test('a wrong password and an unknown address get the same answer', async () => {
  const wrong = await signIn(OWNER.email, 'not the password');
  expect(wrong).toMatchObject({ status: 401, cookie: undefined });
  expect(await signIn('nobody@example.com', OWNER.password)).toEqual(wrong);
});

test('guessing stops after ten tries, however many are sent at once', async () => {
  const guesses = Array.from({ length: 15 }, () => signIn('guessed@example.com', 'a guess'));
  const statuses = (await Promise.all(guesses)).map((reply) => reply.status);
  expect(statuses.toSorted((a, b) => a - b)).toEqual([
    ...Array(10).fill(401),
    ...Array(5).fill(429),
  ]);
});

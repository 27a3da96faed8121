import { Pool } from 'undici';
import { wireRequest } from '../support/agent.ts';
import { percentile } from './scenario.ts';

/** Sends one request again and again over kept connections, and checks every reply. */
export function loadOn({ url, key = 'none', era = 'modern' }, method, params, isRight) {
  const { origin, pathname, search } = new URL(url);
  const request = {
    path: pathname + search,
    method: 'POST',
    ...wireRequest(key, era, 1, method, params),
  };

  /** @returns calls a second, and latencies in ms */
  return async function run({ atOnce, seconds }) {
    const pool = new Pool(origin, { connections: atOnce });
    const times = [];
    const startedAt = performance.now();
    const caller = async () => {
      for (let now = performance.now(); now < startedAt + seconds * 1000; now = performance.now()) {
        const reply = await (await pool.request(request)).body.json();
        times.push(performance.now() - now);
        if (!reply.result || !isRight(reply.result))
          throw new Error(`A wrong reply: ${JSON.stringify(reply).slice(0, 300)}`);
      }
    };
    await Promise.all(Array.from({ length: atOnce }, caller));
    const rate = times.length / ((performance.now() - startedAt) / 1000);
    await pool.close();
    return { rate, p50: percentile(times, 0.5), p99: percentile(times, 0.99) };
  };
}

export function echoLoad(door, name, text, copies = 1) {
  const expected = text.repeat(copies);
  return loadOn(
    door,
    'tools/call',
    { name, arguments: { text, copies } },
    (result) => result.content[0].text === expected,
  );
}

// Docker's catalog takes half a second to parse, which calls must not wait for.
import { parentPort, workerData } from 'node:worker_threads';
import { parse } from 'yaml';

parentPort?.postMessage(parse(workerData as string, { uniqueKeys: false, logLevel: 'error' }), []);

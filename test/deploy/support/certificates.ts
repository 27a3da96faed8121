import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './programs.ts';

/** A new authority, and one certificate from it for 127.0.0.1 and `name`, for servers and clients. */
export async function makeCertificates(folder, name = 'localhost') {
  mkdirSync(folder, { recursive: true });
  const request = (stem, ...args) =>
    run(
      'openssl',
      [
        ['req', '-x509', '-days', '2', '-nodes', '-newkey', 'rsa:2048', '-subj', `/CN=${stem}`],
        ['-keyout', `${stem}.key`, '-out', `${stem}.crt`, ...args],
      ].flat(),
      { cwd: folder },
    );
  await request('ca');
  await request(
    'tls',
    ...'-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext'.split(' '),
    `subjectAltName=IP:127.0.0.1,DNS:${name}`,
  );
  const [ca, cert, key, both] = ['ca.crt', 'tls.crt', 'tls.key', 'tls.pem'].map((file) =>
    join(folder, file),
  );
  writeFileSync(both, readFileSync(cert, 'utf8') + readFileSync(key, 'utf8'));
  return { ca, cert, key, both };
}

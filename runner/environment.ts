import { existsSync, writeFileSync } from 'node:fs';
import { PROXY, SHARED_FOLDER } from './protocol.ts';

const CERTIFICATES = 'certificates.pem';

export function trustCertificates(pem: string): void {
  writeFileSync(`/tmp/${CERTIFICATES}`, pem);
}

/** Lets an image's container, which has a /tmp of its own, read them too. */
export function shareCertificates(pem: string): void {
  if (existsSync(SHARED_FOLDER)) writeFileSync(`${SHARED_FOLDER}/${CERTIFICATES}`, pem);
}

/** A server's own variables, between the defaults and what it needs to get out at all. */
export function environmentWith(
  own: Record<string, string>,
  certificatesFolder = '/tmp',
): Record<string, string> {
  const proxy = `http://${PROXY.host}:${PROXY.port}`;
  const certificates = `${certificatesFolder}/${CERTIFICATES}`;
  return {
    HOME: '/tmp',
    LANG: 'C.UTF-8',
    PYTHONUNBUFFERED: '1',
    NODE_OPTIONS: '--disable-warning=UNDICI-EHPA',
    NODE_EXTRA_CA_CERTS: certificates,
    SSL_CERT_FILE: certificates,
    REQUESTS_CA_BUNDLE: certificates,
    ...own,
    NODE_USE_ENV_PROXY: '1',
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    http_proxy: proxy,
    https_proxy: proxy,
  };
}

// Only loopback is ever dialled here. Every other address is put to the classifier alone.
import * as fc from 'fast-check';
import { request } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { addressRefusal, classifyAddress, parseNetwork } from '../../core/outbound/address.ts';
import { Outbound, RefusedAddressError } from '../../core/outbound/outbound.ts';
import { startUpstream } from '../support/upstream.ts';

const CLASSES = {
  public: '8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111',
  loopback: '127.0.0.1 127.255.0.9 ::1',
  private:
    '10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 198.18.0.1 240.0.0.1 fd12::1 fec0::1 ::5',
  'link-local':
    '169.254.169.254 fe80::1 fe80::1%eth0 fd00:ec2::254 100.100.100.200 168.63.129.16 192.0.0.192',
  unroutable: '0.0.0.0 0.1.2.3 :: 255.255.255.255 224.0.0.1 ff02::1 2001::1',
};

test.each(Object.entries(CLASSES))('%s addresses are told from the others', (name, addresses) => {
  expect(addresses.split(' ').filter((text) => classifyAddress(text) !== name)).toEqual([]);
});

test('an IPv4 address keeps its class inside any IPv6 wrapper', async () => {
  const first = fc.oneof(fc.constantFrom(10, 127, 169, 172, 192), fc.integer({ min: 1, max: 255 }));
  const byte = fc.oneof(fc.constantFrom(16, 168, 254), fc.nat(255));
  await fc.assert(
    fc.property(fc.tuple(first, byte, byte, byte), (bytes) => {
      const hex = Buffer.from(bytes).toString('hex').replace(/..../, '$&:');
      const wrapped = [`::ffff:${hex}`, `::ffff:0:${hex}`, `64:ff9b::${hex}`, `2002:${hex}::1`];
      for (const address of [...wrapped, `::${hex}`])
        expect(classifyAddress(address)).toBe(classifyAddress(bytes.join('.')));
    }),
  );
});

test.each([
  ['10.0.0.1', 'admin', 'http', [], true],
  ['10.0.0.1', 'public', 'https', [], false],
  ['8.8.8.8', 'public', 'https', [], true],
  ['8.8.8.8', 'public', 'http', [], false],
  ['10.0.0.1', 'public', 'http', ['10.0.0.0/8'], true],
  ['::ffff:10.0.0.1', 'public', 'https', ['10.0.0.1'], true],
  ['10.0.0.2', 'public', 'https', ['10.0.0.1', 'fd00::/8'], false],
  ['169.254.169.254', 'admin', 'https', ['0.0.0.0/0'], false],
])('%s with %s trust over %s, trusting %j: allowed is %s', (text, trust, scheme, list, allowed) => {
  const policy = { trust, secure: scheme === 'https', trustedNetworks: list.map(parseNetwork) };
  expect(addressRefusal(text, policy) === undefined).toBe(allowed);
});

describe.each(['127.0.0.1', 'localhost', '2130706433'])('dialling loopback as %s', (host) => {
  async function dial(upstream, trust, networks = []) {
    const outbound = new Outbound(networks.map(parseNetwork));
    onTestFinished(() => outbound.close());
    const url = upstream.url.replace('127.0.0.1', host);
    return (await request(url, { dispatcher: outbound.dispatcher(trust) })).statusCode;
  }

  test('is for admins and trusted networks, and otherwise opens no connection', async () => {
    await using upstream = await startUpstream();
    let connections = 0;
    upstream.server.on('connection', () => connections++);
    await expect(dial(upstream, 'public')).rejects.toThrow(RefusedAddressError);
    expect(await dial(upstream, 'admin')).toBe(405);
    expect(await dial(upstream, 'public', ['127.0.0.0/8'])).toBe(405);
    expect(connections).toBe(2);
  });
});

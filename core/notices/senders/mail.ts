import { isIPv6, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { networkFailure } from '../../upstream/failure.ts';
import type { Attempt, MailTarget } from '../model.ts';
import type { Notice } from '../notice.ts';
import { type Means, SEND_TIMEOUT_MS } from './post.ts';

/** For the whole exchange, which a server that answers slowly could stretch without end. */
const EXCHANGE_TIMEOUT_MS = 60_000;

interface MailError extends Error {
  code?: string;
  responseCode?: number;
  recipient?: string;
  rejectedErrors?: MailError[];
}

export async function sendMail(means: Means, target: MailTarget, notice: Notice): Promise<Attempt> {
  const { host, port } = target;
  if (notice.recipients.length === 0)
    return { result: 'retry', problem: 'Nobody who has joined may approve this request.' };

  let socket: Duplex;
  try {
    socket = await means.outbound.dial(isIPv6(host) ? `[${host}]` : host, port, 'admin');
  } catch (error) {
    return {
      result: 'retry',
      problem: `${host}: ${networkFailure(error as Error, false).message}`,
    };
  }
  socket.on('error', () => {});
  const deadline = setTimeout(() => socket.destroy(), EXCHANGE_TIMEOUT_MS);
  try {
    const { rejectedErrors = [] } = await converse(means, target, notice, socket);
    return afterRefusals(host, notice.recipients, rejectedErrors);
  } catch (thrown) {
    const error = thrown as MailError;
    if (error.rejectedErrors?.length === notice.recipients.length)
      return afterRefusals(host, notice.recipients, error.rejectedErrors);
    return { result: 'retry', problem: `${host} ${problemOf(error, target)}` };
  } finally {
    clearTimeout(deadline);
    socket.destroy();
  }
}

async function converse(
  { secrets }: Means,
  { host, port, security, username, sealedPassword, from }: MailTarget,
  { id, headline, lines, link, recipients }: Notice,
  socket: Duplex,
): Promise<Pick<MailError, 'rejectedErrors'>> {
  const { createTransport } = await import('nodemailer');
  const transport = createTransport({
    host,
    port,
    // Already open to a checked address, so that the library looks up and dials nothing itself.
    connection: socket as Socket,
    secure: security === 'tls',
    requireTLS: security === 'starttls',
    ignoreTLS: security === 'none',
    auth: sealedPassword ? { user: username, pass: secrets.open(sealedPassword) } : undefined,
    connectionTimeout: SEND_TIMEOUT_MS,
    greetingTimeout: SEND_TIMEOUT_MS,
    socketTimeout: SEND_TIMEOUT_MS,
  });
  return transport.sendMail({
    from: { name: 'Sluice', address: from },
    to: recipients.map((address) => ({ name: '', address })),
    messageId: `<${id}@${from.slice(from.lastIndexOf('@') + 1)}>`,
    subject: headline,
    // With no HTML part, there is nothing that a server's text could be markup in.
    text: `${headline}\n\n${lines.join('\n')}\n\n${link.label}:\n${link.url}\n`,
    headers: { 'Auto-Submitted': 'auto-generated' },
  });
}

/** A server takes or refuses each recipient on its own. A code below 500 means "not now". */
function afterRefusals(host: string, recipients: string[], refusals: MailError[]): Attempt {
  if (refusals.length === 0) return { result: 'sent' };
  const isPutOff = refusals.some(({ responseCode = 0 }) => responseCode < 500);
  const refused = new Set(refusals.map(({ recipient }) => recipient));
  const codes = [...new Set(refusals.map(({ responseCode }) => responseCode))].join(', ');
  return {
    result: isPutOff ? 'retry' : 'failed',
    problem: `${host} refused ${refusals.length} of the recipients (SMTP ${codes}).`,
    reached: recipients.filter((address) => !refused.has(address)),
  };
}

/** The server's own words are left out: they may repeat the password. */
function problemOf({ code, responseCode, message }: MailError, { security }: MailTarget): string {
  const smtp = responseCode ? ` (SMTP ${responseCode})` : '';
  if (code === 'EAUTH') return `refused the user name or password${smtp}.`;
  if (code === 'ETLS' && responseCode) return `does not offer STARTTLS${smtp}.`;
  if (responseCode === 530) return `takes mail only with encryption or a password${smtp}.`;
  if (responseCode) return `refused the sender or the message${smtp}.`;
  if (/certificate/i.test(message))
    return 'has a certificate that Sluice does not trust. Name its authority in NODE_EXTRA_CA_CERTS.';
  const fault = code === 'ETIMEDOUT' ? 'did not answer in time' : 'broke off the exchange';
  const other = security === 'tls' ? 'STARTTLS' : 'TLS from the start';
  return `${fault}. Check that this port speaks SMTP, and whether it wants ${other}.`;
}

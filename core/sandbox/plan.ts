import { unescape } from 'node:querystring';
import type { PackageWithSecrets } from '../connectors/local.ts';
import type { Connector } from '../connectors/model.ts';
import type { SecretReference } from '../vault/secrets.ts';
import type { SandboxSpec } from './driver.ts';

/** All that a server is started with, secrets revealed. When it changes, the server starts anew. */
export interface Plan extends Pick<SandboxSpec, 'program' | 'egress' | 'capabilities'> {
  secrets: string[];
}

export function planOf({ stdio, secrets }: PackageWithSecrets, allows?: Connector['allows']): Plan {
  const valueOf = (reference: SecretReference) => secrets.get(reference) ?? '';
  const named = new Map(stdio.argSecrets.map(({ name, secret }) => [`{${name}}`, valueOf(secret)]));
  const invocation = {
    args: stdio.args.map((text) => text.replace(/\{[^{}]+\}/g, (mark) => named.get(mark) ?? mark)),
    env: Object.fromEntries(
      stdio.env.map((each) => [each.name, 'secret' in each ? valueOf(each.secret) : each.value]),
    ),
  };
  const { runner, package: source, entry, egress } = stdio;
  return {
    program:
      runner === 'image'
        ? { runner, image: source, ...invocation }
        : { runner, package: source, entry, ...invocation },
    egress,
    capabilities: { elicitation: {}, ...(allows?.includes('sampling') && { sampling: {} }) },
    secrets: [...secrets.values()].flatMap(withInnerSecrets).toSorted(),
  };
}

/** A server repeats a key line by line, and the password without the address that it came in. */
function withInnerSecrets(secret: string): string[] {
  const inner = [
    ...secret.split('\n').map((line) => line.trim()),
    ...secret.matchAll(/\b(?:Bearer|Basic) ([^\s"']+)/g).map(([, token = '']) => token),
  ].filter((part) => part.length >= 8);
  const password = URL.parse(secret)?.password;
  return [...new Set([secret, ...inner, ...(password ? [password, unescape(password)] : [])])];
}

import type { Channel, Security, Target } from './words.ts';

export const USUAL_PORTS: Record<Security, number> = { starttls: 587, tls: 465, none: 25 };

/** What the form holds. An empty secret keeps the stored one. */
export interface TargetDraft {
  kind: Channel['kind'];
  url: string;
  host: string;
  port: number;
  security: Security;
  username: string;
  password: string;
  from: string;
}

export function draftOf(channel?: Channel): TargetDraft {
  const mail = channel?.mail;
  return {
    kind: channel?.kind ?? 'slack',
    url: '',
    host: mail ? channel.host : '',
    port: mail?.port ?? USUAL_PORTS.starttls,
    security: mail?.security ?? 'starttls',
    username: mail?.username ?? '',
    password: '',
    from: mail?.from ?? '',
  };
}

export function targetOf({ kind, url, username, password, ...server }: TargetDraft): Target {
  if (kind !== 'email') return { kind, url: url || undefined };
  return { kind, ...server, username: username || undefined, password: password || undefined };
}

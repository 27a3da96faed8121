import type { Vault } from '../vault/vault.ts';
import type { NoticeChannel, Target } from './model.ts';

/** Seals and opens one channel's secrets. What is sealed for one opens for no other. */
export interface ChannelSecrets {
  seal(this: void, text: string): string;
  open(this: void, sealed: string): string;
}

export function secretsOf(vault: Vault, channelUid: string): ChannelSecrets {
  const context = contextOf(channelUid);
  return {
    seal: (text) => vault.sealAsText(text, context),
    open: (sealed) => vault.openText(sealed, context),
  };
}

/** The same channel with each of its secrets put through `reseal`, for a change of the vault's key. */
export function resealChannel(
  channel: NoticeChannel,
  reseal: (sealed: string, context: string) => string,
): NoticeChannel {
  const target = JSON.stringify(channel.target, (field, value: unknown) =>
    field.startsWith('sealed') && typeof value === 'string'
      ? reseal(value, contextOf(channel.uid))
      : value,
  );
  return { ...channel, target: JSON.parse(target) as Target };
}

function contextOf(channelUid: string): string {
  return `notice channel ${channelUid}`;
}

import type { Vault } from '../vault/vault.ts';

/** Seals and opens one channel's secrets. What is sealed for one opens for no other. */
export interface ChannelSecrets {
  seal(this: void, text: string): string;
  open(this: void, sealed: string): string;
}

export function secretsOf(vault: Vault, channelUid: string): ChannelSecrets {
  const context = `notice channel ${channelUid}`;
  return {
    seal: (text) => vault.seal(text, context).toString('base64'),
    open: (sealed) => vault.open(Buffer.from(sealed, 'base64'), context),
  };
}

import type Provider from 'oidc-provider';
import type { Services } from '../../core/services.ts';

const providers = new WeakMap<Services, Promise<Provider>>();

/** The library is large, and a Sluice whose agents all hold keys never needs it. */
export function providerOf(services: Services): Promise<Provider> {
  let provider = providers.get(services);
  if (!provider) {
    provider = import('./provider.ts').then(({ createProvider }) => createProvider(services));
    providers.set(services, provider);
  }
  return provider;
}

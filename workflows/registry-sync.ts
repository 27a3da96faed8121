export const REGISTRY_SYNC = 'registrySync';

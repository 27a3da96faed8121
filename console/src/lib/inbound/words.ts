/** Where the code will go, as a person can judge it. A client's name proves nothing; this does. */
export function destinationOf(redirectUri: string): string {
  const url = new URL(redirectUri);
  // Plain http can be registered for loopback alone.
  if (url.protocol === 'http:') return 'A program on this computer';
  if (url.protocol === 'https:') return `The site ${url.host}`;
  return `The app on this device that opens ${url.protocol}// links`;
}

const FAULTS = new Map(
  Object.entries({
    stale:
      'This request was answered already, is over 30 minutes old, or began in another browser. Begin again in your client.',
    invalid_client:
      'Sluice does not know this client, or could not read its metadata document. Remove Sluice from the client and add it again.',
    invalid_redirect_uri: 'The client asked to return to an address that it has not registered.',
    invalid_target: 'The client asked for an address that is not this Sluice’s public one.',
  }),
);

export function faultAdvice(code: string): string {
  return (
    FAULTS.get(code) ??
    'The client’s request is not one that Sluice takes. It must use the code flow with PKCE (S256).'
  );
}

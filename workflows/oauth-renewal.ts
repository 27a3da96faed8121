export const OAUTH_RENEWAL = 'oauthRenewal';

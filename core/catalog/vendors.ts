import { slugOf } from './identity.ts';
import type { Category, Item, RemoteRecipe } from './model.ts';

interface Vendor {
  title: string;
  description: string;
  category: Category;
  url: string;
  /** Where its icon is. */
  site: string;
  needsFirst: string;
  ownApp?: true;
  /** What the vendor calls the token that it takes in place of OAuth. */
  token?: { label: string; scheme?: string; url?: string };
  prefersToken?: true;
}

const VENDORS: Vendor[] = [
  {
    title: 'Notion',
    description: 'Search, read and write pages and databases.',
    category: 'productivity',
    url: 'https://mcp.notion.com/mcp',
    site: 'www.notion.com',
    needsFirst: 'A Notion account in the workspace that agents should reach.',
  },
  {
    title: 'Linear',
    description: 'Find, create and update issues, projects and comments.',
    category: 'productivity',
    url: 'https://mcp.linear.app/mcp',
    site: 'linear.app',
    needsFirst: 'A Linear account, or an API key.',
    token: { label: 'A Linear API key' },
  },
  {
    title: 'Atlassian',
    description: 'Work with Jira issues and Confluence pages.',
    category: 'productivity',
    url: 'https://mcp.atlassian.com/v1/mcp/authv2',
    site: 'www.atlassian.com',
    needsFirst:
      "Your Atlassian admin may have to allow Sluice's domain for OAuth. A key works only once that admin has turned on API tokens.",
    token: { label: "A service account's API key", url: 'https://mcp.atlassian.com/v1/mcp' },
  },
  {
    title: 'Asana',
    description: 'Follow and update tasks and projects.',
    category: 'productivity',
    url: 'https://mcp.asana.com/v2/mcp',
    site: 'asana.com',
    needsFirst: 'An Asana app of the type "MCP app", with its client ID and secret.',
    ownApp: true,
  },
  {
    title: 'GitHub',
    description: 'Work with repositories, issues, pull requests and Actions.',
    category: 'development',
    url: 'https://api.githubcopilot.com/mcp/',
    site: 'github.com',
    needsFirst: 'A personal access token, or for OAuth a GitHub App or OAuth App of your own.',
    ownApp: true,
    token: { label: 'A personal access token' },
    prefersToken: true,
  },
  {
    title: 'Sentry',
    description: 'Look into errors, traces and releases.',
    category: 'monitoring',
    url: 'https://mcp.sentry.dev/mcp',
    site: 'sentry.io',
    needsFirst: 'A Sentry account, or a Sentry token.',
    token: { label: 'A Sentry token', scheme: 'Sentry-Bearer' },
  },
  {
    title: 'Stripe',
    description: 'Manage customers, payments, invoices and subscriptions.',
    category: 'finance',
    url: 'https://mcp.stripe.com',
    site: 'stripe.com',
    needsFirst: 'A Stripe account, or an API key. Stripe may take only a key made for agents.',
    token: { label: 'A Stripe API key' },
  },
  {
    title: 'PayPal',
    description: 'Handle invoices, orders, refunds and disputes.',
    category: 'finance',
    url: 'https://mcp.paypal.com/mcp',
    site: 'www.paypal.com',
    needsFirst: "A live PayPal account. Add PayPal's sandbox as a custom connector.",
    token: { label: 'A PayPal access token, which Sluice cannot renew' },
  },
  {
    title: 'Square',
    description: 'Reach payments, orders, items and customers.',
    category: 'finance',
    url: 'https://mcp.squareup.com/mcp',
    site: 'squareup.com',
    needsFirst: 'Square admits only clients on its list. Ask Square to add your Sluice.',
  },
  {
    title: 'Supabase',
    description: 'Query databases and manage projects and functions.',
    category: 'data',
    url: 'https://mcp.supabase.com/mcp',
    site: 'supabase.com',
    needsFirst: 'A Supabase account, or a personal access token.',
    token: { label: 'A personal access token' },
  },
  {
    title: 'Neon',
    description: 'Run SQL and manage Postgres projects and branches.',
    category: 'data',
    url: 'https://mcp.neon.tech/mcp',
    site: 'neon.com',
    needsFirst: 'A Neon account, or an API key.',
    token: { label: 'A Neon API key' },
  },
  {
    title: 'Canva',
    description: 'Find, create and export designs.',
    category: 'productivity',
    url: 'https://mcp.canva.com/mcp',
    site: 'www.canva.com',
    needsFirst:
      "An app from Canva's Developer Portal. Agents act as the one person who authorizes it.",
    ownApp: true,
  },
  {
    title: 'Figma',
    description: 'Read designs, components and variables.',
    category: 'development',
    url: 'https://mcp.figma.com/mcp',
    site: 'www.figma.com',
    needsFirst: 'Figma admits only clients in its own catalog. Ask Figma to approve your Sluice.',
  },
  {
    title: 'Intercom',
    description: 'Search conversations and contacts.',
    category: 'communication',
    url: 'https://mcp.intercom.com/mcp',
    site: 'www.intercom.com',
    needsFirst:
      "A workspace hosted in the US. For OAuth, Intercom must approve Sluice's address unless that is localhost; a token needs no approval.",
    token: { label: 'An Intercom access token' },
  },
  {
    title: 'monday.com',
    description: 'Read and update boards, items and CRM pipelines.',
    category: 'sales',
    url: 'https://mcp.monday.com/mcp',
    site: 'monday.com',
    needsFirst:
      'For OAuth, an admin of the account must approve Sluice and its address; a personal API token needs no approval.',
    token: { label: 'A personal API token' },
  },
  {
    title: 'Webflow',
    description: 'Edit sites, pages and CMS collections.',
    category: 'development',
    url: 'https://mcp.webflow.com/mcp',
    site: 'webflow.com',
    needsFirst: 'A Webflow account with access to the sites that agents should reach.',
  },
  {
    title: 'Vercel',
    description: 'Inspect projects, deployments and their logs.',
    category: 'development',
    url: 'https://mcp.vercel.com',
    site: 'vercel.com',
    needsFirst:
      "Vercel admits only clients that it has reviewed. Ask it to approve Sluice's address.",
  },
];

function recipesOf({ url, ownApp, token, prefersToken }: Vendor): RemoteRecipe[] {
  const oauth: RemoteRecipe = { way: 'oauth', url, headers: [], fields: [], ownApp };
  if (!token) return [oauth];
  const byToken: RemoteRecipe = {
    way: 'token',
    url: token.url ?? url,
    headers: [{ name: 'Authorization', value: `${token.scheme ?? 'Bearer'} {token}` }],
    fields: [{ name: 'token', description: token.label, required: true, secret: true }],
  };
  return prefersToken ? [byToken, oauth] : [oauth, byToken];
}

/** The servers that vendors host themselves. They need no sync, so they are listed offline too. */
export const VENDOR_ITEMS: Item[] = VENDORS.map((vendor) => ({
  id: `official-${slugOf(vendor.title)}`,
  source: 'official',
  title: vendor.title,
  description: vendor.description,
  category: vendor.category,
  publisher: vendor.title,
  iconUrl: `https://${vendor.site}/favicon.ico`,
  needsFirst: vendor.needsFirst,
  recipes: recipesOf(vendor),
}));

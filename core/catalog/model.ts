export const SYNCED_SOURCES = ['docker', 'registry'] as const;
/** Of two that list the same server, the earlier one shows it. */
export const CATALOG_SOURCES = ['official', ...SYNCED_SOURCES] as const;
export type SyncedSource = (typeof SYNCED_SOURCES)[number];
type CatalogSource = (typeof CATALOG_SOURCES)[number];

export const SECTIONS = {
  popular: 'Popular',
  productivity: 'Productivity',
  communication: 'Communication',
  sales: 'Sales and CRM',
  finance: 'Finance',
  data: 'Data',
  development: 'Development',
  ai: 'AI',
  monitoring: 'Monitoring',
  security: 'Security',
} as const;
export type Section = keyof typeof SECTIONS;
/** Popular only repeats items of the other sections. */
export type Category = Exclude<Section, 'popular'>;

export const WAYS = [
  'oauth',
  'open',
  'token',
  'header',
  'address',
  'package',
  'container',
] as const;
export type Way = (typeof WAYS)[number];

export const REASONS = {
  superseded: 'An older version',
  deleted: 'Deleted from its registry',
  duplicate: 'Already in the catalog',
  down: 'Down, or not at a public https address',
  oauth_without_registration: 'OAuth without dynamic client registration',
  unsupported_package: 'A Docker-only or binary package, or one without stdio',
  unpinned: 'No pinned version',
  required_argument: 'A package with a required argument',
  nothing_to_connect: 'No address and no package',
  invalid: 'Not a valid entry',
} as const;
export type Reason = keyof typeof REASONS;

export interface LeftOut {
  reason: Reason;
  detail?: string;
}

/** Something that a person fills in. It stands as `{name}` in an address, header or variable. */
export interface Field {
  name: string;
  description?: string;
  required: boolean;
  secret: boolean;
  default?: string;
  choices?: string[];
}

export interface Template {
  name: string;
  value: string;
}

export interface RemoteRecipe {
  way: Exclude<Way, 'package' | 'container'>;
  url: string;
  headers: Template[];
  fields: Field[];
  /** Whether OAuth needs an app that the admin registered with the vendor. */
  ownApp?: boolean;
}

export interface PackageRecipe {
  way: 'package';
  runner: 'npx' | 'uvx';
  /** Pinned: `name@1.2.3` for npx, `name==1.2.3` for uvx. */
  package: string;
  args: string[];
  env: Template[];
  fields: Field[];
}

/** Settings stand in the templates as Docker writes them. */
export interface ContainerRecipe {
  way: 'container';
  /** With its digest. */
  image: string;
  command: string[];
  env: Template[];
  volumes: string[];
  user?: string;
  /** Secrets by their variable's name, then settings. */
  fields: Field[];
  /** Left out when the entry does not say; empty when it wants no network. */
  hosts?: string[];
  needsHostFolders: boolean;
  needsEngineSocket: boolean;
}

export type Recipe = RemoteRecipe | PackageRecipe | ContainerRecipe;

export interface Item {
  id: string;
  source: CatalogSource;
  title: string;
  description: string;
  category: Category;
  publisher?: string;
  stars?: number;
  license?: string;
  repository?: string;
  iconUrl?: string;
  /** What the vendor needs before it lets Sluice connect. */
  needsFirst?: string;
  /** The simplest first. */
  recipes: Recipe[];
}

/** One row of a source, as read. It has an item, or says why not. */
export type Reading = { name: string; version?: string } & (
  { item: Item; leftOut?: never } | { item?: never; leftOut: LeftOut }
);

export function isRemote(recipe: Recipe): recipe is RemoteRecipe {
  return recipe.way !== 'package' && recipe.way !== 'container';
}

/** Only a server whose address is the same for everyone can be probed or compared. */
export function hasFixedAddress(recipe: Recipe): recipe is RemoteRecipe {
  return isRemote(recipe) && recipe.way !== 'address';
}

import type { Category } from '../model.ts';

const KEYWORDS: Record<Category, string> = {
  security:
    'security secure vulnerability threat malware compliance pentest cve sast firewall phishing password secret identity authentication encryption audit osint attack',
  monitoring:
    'monitoring observability log logging metric tracing telemetry incident alert uptime apm grafana prometheus datadog dynatrace opentelemetry',
  sales:
    'crm sale lead marketing salesforce hubspot commerce ecommerce shopify shopping seo advertising campaign prospect customer',
  finance:
    'finance financial fintech payment invoice billing banking bank accounting trading stock crypto cryptocurrency blockchain defi wallet tax cost bitcoin ethereum solana',
  communication:
    'communication messaging email mail gmail sms slack discord telegram whatsapp chat voice phone social twitter linkedin reddit',
  data: 'database sql postgres postgresql supabase mysql sqlite mongodb redis elasticsearch warehouse analytic dataset data query scraping scrape crawl search graph vector weather map geospatial',
  productivity:
    'productivity task todo todoist automation calendar note document pdf spreadsheet excel notion jira wiki meeting office travel booking project workspace news',
  ai: 'ml llm rag embedding inference memory reasoning prompt speech image video generation openai gemini huggingface',
  development:
    'development developer devtool code coding git github gitlab sdk documentation doc deploy deployment kubernetes docker terraform infrastructure cloud aws azure test testing debug browser playwright cli terminal',
};

/** Nearly every description speaks of AI, so that word counts only as a stated category. */
const STATED_ONLY = new Map<string, Category>([['ai', 'ai']]);

const CATEGORY_OF_WORD = new Map(
  Object.entries(KEYWORDS).flatMap(([category, words]) =>
    words.split(' ').map((word) => [word, category as Category] as const),
  ),
);

interface Clues {
  stated?: string;
  title: string;
  tags: string[];
  description: string;
}

/** Registries have no categories and Docker has dozens, so an item's own words vote. */
export function categoryOf({ stated = '', title, tags, description }: Clues): Category {
  const votes = new Map<Category, number>();
  const vote = (text: string, weight: number, extra?: Map<string, Category>) => {
    for (const word of new Set(text.toLowerCase().match(/[a-z]+/g))) {
      const category =
        extra?.get(word) ??
        CATEGORY_OF_WORD.get(word) ??
        CATEGORY_OF_WORD.get(word.replace(/ies$/, 'y').replace(/s$/, ''));
      if (category) votes.set(category, (votes.get(category) ?? 0) + weight);
    }
  };
  vote(stated, 20, STATED_ONLY);
  vote(title, 4);
  vote(description, 2);
  vote(tags.join(' '), 1);
  return [...votes].toSorted((a, b) => b[1] - a[1])[0]?.[0] ?? 'development';
}

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import adapter from '@sveltejs/adapter-static';
import { sveltekit } from '@sveltejs/kit/vite';
import { defineConfig } from 'vite';

/** SvelteKit hides its announcer for screen readers with the one style attribute that a page has. */
function announcerStyleHash(): `sha256-${string}` {
  const kit = import.meta.resolve('@sveltejs/kit/package.json');
  const root = readFileSync(new URL('src/runtime/components/root.svelte', kit), 'utf8');
  const [, style = ''] = /style="([^"]+)"/.exec(root) ?? [];
  return `sha256-${createHash('sha256').update(style).digest('base64')}`;
}

export default defineConfig({
  // The build runs SvelteKit's output once, from where its own version of this is not found.
  ssr: { noExternal: ['cookie'] },
  plugins: [
    sveltekit({
      adapter: adapter({ pages: '../build/console', fallback: 'index.html', precompress: true }),
      csp: {
        mode: 'hash',
        directives: {
          'default-src': ['self'],
          'script-src': ['self'],
          'style-src': ['self'],
          'style-src-attr': ['unsafe-hashes', announcerStyleHash()],
          'img-src': ['self', 'data:'],
          'base-uri': ['none'],
          'form-action': ['self'],
          'object-src': ['none'],
        },
      },
    }),
  ],
});

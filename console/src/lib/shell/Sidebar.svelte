<script lang="ts">
  import { afterNavigate } from '$app/navigation';
  import { page } from '$app/state';
  import LogOut from '@lucide/svelte/icons/log-out';
  import Menu from '@lucide/svelte/icons/menu';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { ACCOUNT, CONNECTIONS, NAVIGATION, type NavigationLink } from '#lib/navigation.ts';
  import PaletteButton from '#lib/palette/PaletteButton.svelte';
  import { signedInPerson } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import { leaveFor } from '#lib/ui/unsaved.svelte.ts';
  import { isCurrent, mayOpen } from './pages.ts';

  let menuIsOpen = $state(false);
  afterNavigate(() => (menuIsOpen = false));

  const groups = $derived(
    NAVIGATION.map((group) => ({
      ...group,
      links: group.links.filter(mayOpen),
    })).filter(({ links }) => links.length > 0),
  );

  const signOut = new Action(async () => {
    await api('DELETE /api/session');
    // A fresh page, so that nothing this person read stays in memory.
    leaveFor('/sign-in');
    await new Promise(() => {});
  });
</script>

{#snippet entry(link: NavigationLink, label: string)}
  <a
    class="entry"
    href={link.href}
    aria-current={isCurrent(link, page.url.pathname) ? 'page' : undefined}
  >
    <link.icon /><span>{label}</span>{#if link.badge}<link.badge />{/if}
  </a>
{/snippet}

<header class={{ open: menuIsOpen }}>
  <div class="top">
    <a class="brand" href="/"><img src="/favicon.svg" alt="" width="22" height="22" />Sluice</a>
    <PaletteButton />
    <span class="narrow-only">
      <Button
        variant="ghost"
        icon={Menu}
        aria-label="Menu"
        aria-expanded={menuIsOpen}
        onclick={() => (menuIsOpen = !menuIsOpen)}
      />
    </span>
  </div>
  <nav class="stack" aria-label="Main">
    {#each groups as group (group.label)}
      <div>
        {#if group.label}<p class="muted">{group.label}</p>{/if}
        <ul aria-label={group.label}>
          {#each group.links as link (link.href)}
            <li>{@render entry(link, link.label)}</li>
          {/each}
        </ul>
      </div>
    {/each}
  </nav>
  <div class="own">
    {@render entry(CONNECTIONS, CONNECTIONS.label)}
    <div class="person">
      {@render entry(ACCOUNT, signedInPerson()?.name ?? ACCOUNT.label)}
      <Button
        variant="ghost"
        icon={LogOut}
        aria-label="Sign out"
        title="Sign out"
        onclick={() => signOut.runOrToast()}
      />
    </div>
  </div>
</header>

<style>
  header {
    position: sticky;
    top: 0;
    display: flex;
    flex-direction: column;
    gap: 0.75rem;
    height: 100dvh;
    padding: 0.75rem;
  }
  a {
    display: flex;
    align-items: center;
    gap: 0.625rem;
    min-height: var(--control-height);
    padding: 0 0.5rem;
    border-radius: var(--radius);
    font-weight: 500;
    text-decoration: none;
  }
  .brand {
    font-size: 1rem;
    font-weight: 620;
    letter-spacing: -0.02em;
  }
  nav {
    flex: 1;
  }
  nav p {
    padding: 0 0.5rem 0.25rem;
    font-size: 0.75rem;
    font-weight: 500;
  }
  .entry {
    margin-bottom: 1px;
    color: var(--muted);
  }
  .entry:is(:hover, [aria-current]) {
    background: var(--hover);
    color: var(--text);
  }
  .entry span {
    flex: 1;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .top,
  .person {
    display: flex;
    align-items: center;
  }
  .brand,
  .person a {
    flex: 1;
    min-width: 0;
  }

  /* An owner's whole list fits a laptop's screen, and on a shorter one only the list scrolls. */
  @media (width >= 48rem) {
    nav,
    .own {
      --control-height: 1.6875rem;
    }
    nav {
      --gap: 0.625rem;
      margin: -0.25rem;
      padding: 0.25rem;
      overflow-y: auto;
    }
  }
  @media (width < 48rem) {
    header {
      position: static;
      height: auto;
      padding: 0.5rem;
    }
    header:not(.open) :is(nav, .own) {
      display: none;
    }
  }
</style>

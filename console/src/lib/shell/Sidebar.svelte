<script lang="ts">
  import { afterNavigate } from '$app/navigation';
  import { page } from '$app/state';
  import CircleUser from '@lucide/svelte/icons/circle-user';
  import LogOut from '@lucide/svelte/icons/log-out';
  import Menu from '@lucide/svelte/icons/menu';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { NAVIGATION, type NavigationLink } from '#lib/navigation.ts';
  import { signedInPerson } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import { mayOpen } from './pages.ts';

  let menuIsOpen = $state(false);
  afterNavigate(() => (menuIsOpen = false));

  const groups = $derived(
    NAVIGATION.map((group) => ({
      ...group,
      links: group.links.filter(mayOpen),
    })).filter(({ links }) => links.length > 0),
  );
  const isCurrent = ({ href, addHrefs = [] }: NavigationLink) =>
    [href, ...addHrefs].includes(page.url.pathname) || page.url.pathname.startsWith(`${href}/`);

  const signOut = new Action(async () => {
    await api('DELETE /api/session');
    // A fresh page, so that nothing this person read stays in memory.
    location.assign('/sign-in');
    await new Promise(() => {});
  });
</script>

<header class={{ open: menuIsOpen }}>
  <div class="row spread">
    <a class="brand" href="/"><img src="/favicon.svg" alt="" width="22" height="22" />Sluice</a>
    <span class="toggle">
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
            <li>
              <a href={link.href} aria-current={isCurrent(link) ? 'page' : undefined}>
                <link.icon /><span>{link.label}</span>{#if link.badge}<link.badge />{/if}
              </a>
            </li>
          {/each}
        </ul>
      </div>
    {/each}
  </nav>
  <div class="person">
    <a
      href="/account"
      title="Your account"
      aria-current={page.url.pathname === '/account' ? 'page' : undefined}
    >
      <CircleUser /><span>{signedInPerson()?.name}</span>
    </a>
    <Button
      variant="ghost"
      icon={LogOut}
      aria-label="Sign out"
      title="Sign out"
      onclick={() => signOut.runOrToast()}
    />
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
    padding: 1rem 0.75rem 0.75rem;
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
  :is(nav, .person) a {
    margin-bottom: 1px;
    color: var(--muted);
  }
  :is(nav, .person) a:is(:hover, [aria-current]) {
    background: var(--hover);
    color: var(--text);
  }
  nav span,
  .person span {
    flex: 1;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .person {
    display: flex;
    align-items: center;
  }
  .person a {
    flex: 1;
    min-width: 0;
  }
  .toggle {
    display: none;
  }

  /* An owner's whole list fits a laptop's screen, and on a shorter one only the list scrolls. */
  @media (width >= 48rem) {
    nav {
      --control-height: 1.75rem;
      --gap: 0.75rem;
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
    .toggle {
      display: block;
    }
    header:not(.open) :is(nav, .person) {
      display: none;
    }
  }
</style>

<!-- @component Shows a page only to those whom it is for, and follows changes to their rights. -->
<script lang="ts">
  import { refreshAll } from '$app/navigation';
  import { page } from '$app/state';
  import Lock from '@lucide/svelte/icons/lock';
  import { type Snippet, untrack } from 'svelte';
  import { read } from '#lib/api/queries.ts';
  import { signedInPerson } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import { lackedFor } from './pages.ts';

  const { children }: { children: Snippet } = $props();
  const lacked = $derived(lackedFor(page.url.pathname));

  const session = read('GET /api/session');
  $effect(() => {
    if (!session.isFetchedAfterMount || session.isFetching || !session.data) return;
    if (JSON.stringify(session.data.person) !== JSON.stringify(untrack(signedInPerson)))
      void refreshAll();
  });
</script>

{#if lacked}
  <PageHeader title="This page is not open to you" />
  <EmptyState
    icon={Lock}
    title="It needs the permission {lacked}"
    description="An owner or an admin can give it to you under People."
  >
    <Button href="/">Go home</Button>
  </EmptyState>
{:else}
  {@render children()}
{/if}

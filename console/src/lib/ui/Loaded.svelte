<!-- @component Shows a query's data, or else that it is loading or why it failed. -->
<script lang="ts" generics="Data">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import type { Snippet } from 'svelte';
  import { ApiError } from '../api/client.ts';
  import Button from './Button.svelte';
  import EmptyState from './EmptyState.svelte';
  import Notice from './Notice.svelte';

  interface Props {
    query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
    children: Snippet<[Data]>;
  }

  const { query, children }: Props = $props();
  const isGone = $derived(query.error instanceof ApiError && query.error.status === 404);
</script>

{#if query.data !== undefined && !isGone}
  {#if query.error}<Notice tone="warning" title="This may be out of date">
      {query.error.message}
    </Notice>{/if}
  {@render children(query.data)}
{:else if query.error}
  <div role="alert">
    <EmptyState
      icon={CircleAlert}
      title={isGone ? 'Not found' : 'This could not be loaded'}
      description={query.error.message}
    >
      {#if !isGone}<Button onclick={() => query.refetch()}>Try again</Button>{/if}
    </EmptyState>
  </div>
{:else}
  <div class="loading stack tight" role="status" aria-label="Loading" aria-busy="true">
    <span></span><span></span><span></span>
  </div>
{/if}

<style>
  .loading {
    animation: appear 0.3s 0.15s both;
  }
  span {
    height: 2.5rem;
    border-radius: var(--radius);
    background: var(--sunken);
  }
  @keyframes appear {
    from {
      opacity: 0;
    }
  }
</style>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import Badge from '#lib/ui/Badge.svelte';
  import Time from '#lib/ui/Time.svelte';
  import { type Delivery, EVENTS, stateOf } from './words.ts';

  const SOON_MS = 60_000;

  /** The children say where it went, or what it was about. */
  const { delivery, children }: { delivery: Delivery; children?: Snippet } = $props();
  const state = $derived(stateOf(delivery));
</script>

<div class="row">
  <Badge {...state} />
  <span>{EVENTS[delivery.event].label}</span>
  {#if children}<span class="muted">{@render children()}</span>{/if}
  {#if delivery.attempted_at}<span class="small muted">
      <Time at={delivery.attempted_at} />
    </span>{/if}
</div>
{#if delivery.problem}
  <p class="small muted">
    {delivery.problem}
    {#if delivery.attempts > 1}That was attempt {delivery.attempts}.{/if}
    {#if delivery.retry_at && Date.parse(delivery.retry_at) > Date.now() + SOON_MS}
      It is tried again <Time at={delivery.retry_at} />.
    {:else if delivery.retry_at}
      It is tried again shortly.
    {/if}
  </p>
{:else if state.hint}
  <p class="small muted">{state.hint}</p>
{/if}

<style>
  .row {
    --gap: 0.125rem 0.5rem;
    align-items: baseline;
  }
</style>

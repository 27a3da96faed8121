<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import { toasts } from './toasts.svelte.ts';
</script>

<div class="toasts stack tight" role="status">
  {#each toasts as { id, message, tone } (id)}
    <p class="panel" data-tone={tone}>
      {#if tone === 'danger'}<CircleAlert />{:else}<CircleCheck />{/if}
      {message}
    </p>
  {/each}
</div>

<style>
  .toasts {
    position: fixed;
    z-index: 10;
    inset: auto 1rem 1rem auto;
    max-width: min(24rem, 100vw - 2rem);
    pointer-events: none;
  }
  p {
    display: flex;
    gap: 0.5rem;
    padding: 0.625rem 0.875rem;
    box-shadow: var(--shadow-floating);
    overflow-wrap: anywhere;
  }
  p :global(svg) {
    margin-top: 0.15rem;
    color: var(--tone);
  }

  /* On a phone, the bottom of the screen holds an approval's buttons. */
  @media (width < 48rem) {
    .toasts {
      inset: 3.5rem 1rem auto auto;
    }
  }
</style>

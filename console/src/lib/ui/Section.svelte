<script lang="ts">
  import type { Snippet } from 'svelte';

  const {
    title,
    description,
    actions,
    children,
  }: { title: string; description?: string; actions?: Snippet; children: Snippet } = $props();
  const id = $props.id();
</script>

<section class="stack" aria-labelledby={id}>
  <div class="row spread">
    <div>
      <h2 {id}>{title}</h2>
      {#if description}<p class="small muted">{description}</p>{/if}
    </div>
    {@render actions?.()}
  </div>
  {@render children()}
</section>

<style>
  section {
    --gap: 0.75rem;
  }
</style>

<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    resource: string;
    granted: Set<string>;
    ontoggle: (resource: string, isGranted: boolean) => void;
    children: Snippet;
  }

  const { resource, granted, ontoggle, children }: Props = $props();
</script>

<label class="choice">
  <input
    type="checkbox"
    checked={granted.has(resource)}
    onchange={(event) => ontoggle(resource, event.currentTarget.checked)}
  />
  <strong>{@render children()}</strong>
</label>

<script lang="ts">
  import Untrusted from '#lib/ui/Untrusted.svelte';

  interface Props {
    name: string;
    note: string;
    resource: string;
    granted: Set<string>;
    ontoggle: (resource: string, isGranted: boolean) => void;
  }

  const { name, note, resource, granted, ontoggle }: Props = $props();
</script>

<div class="row">
  <label class="choice">
    <input
      type="checkbox"
      checked={granted.has(resource)}
      onchange={(event) => ontoggle(resource, event.currentTarget.checked)}
    />
    <strong><Untrusted text={name} /></strong>
  </label>
  <span class="small muted"><Untrusted text={note} /></span>
</div>

<style>
  .row {
    --gap: 0 0.5rem;
  }
</style>

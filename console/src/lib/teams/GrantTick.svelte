<script lang="ts">
  import Untrusted from '#lib/ui/Untrusted.svelte';

  interface Props {
    name: string;
    note: string;
    resource: string;
    /** Some of what it covers is granted. */
    isPartial?: boolean;
    granted: Set<string>;
    ontoggle: (resource: string, isGranted: boolean) => void;
  }

  const { name, note, resource, isPartial, granted, ontoggle }: Props = $props();
</script>

<div class="row">
  <label class="choice">
    <input
      type="checkbox"
      checked={granted.has(resource)}
      indeterminate={isPartial}
      onchange={(event) => ontoggle(resource, event.currentTarget.checked)}
    />
    <strong><Untrusted text={name} /></strong>
  </label>
  <span class="small muted"><Untrusted text={note} /></span>
</div>

<style>
  .row {
    --gap: 0 0.5rem;
    /* A note that wraps lines up with the name, and not with the box. */
    padding-left: 1.5rem;
  }
  label {
    margin-left: -1.5rem;
  }
</style>

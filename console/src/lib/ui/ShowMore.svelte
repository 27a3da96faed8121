<script lang="ts">
  import Button from './Button.svelte';

  interface Props {
    shown: number;
    total: number;
    busy?: boolean;
    onclick: () => void;
  }

  const { shown, total, busy, onclick }: Props = $props();
</script>

<div class="row">
  <Button {busy} {onclick}>Show more</Button>
  <span class="small muted">{shown.toLocaleString('en')} of {total.toLocaleString('en')}</span>
</div>

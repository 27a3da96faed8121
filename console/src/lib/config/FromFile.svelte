<script lang="ts">
  import Notice from '#lib/ui/Notice.svelte';

  const { noun }: { noun: string } = $props();
</script>

<Notice>The organization’s file declares this {noun}. Change it there.</Notice>

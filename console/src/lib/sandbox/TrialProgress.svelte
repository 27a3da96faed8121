<!-- @component Follows the temporary sandbox of a test that is under way. -->
<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import Output from './Output.svelte';
  import Progress from './Progress.svelte';

  const { id }: { id: string } = $props();
  const query = read('GET /api/sandbox-tests/{id}', () => ({
    params: { id },
    refetchInterval: 500,
  }));
</script>

<Progress sandbox={query.data} />
{#if query.data?.output.length}<Output lines={query.data.output} />{/if}

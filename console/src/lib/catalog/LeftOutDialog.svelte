<script lang="ts">
  import { readPages } from '#lib/api/queries.ts';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { Source } from './catalog.ts';

  interface Props {
    source: Source['name'];
    group: Source['left_out'][number];
    onclose: () => void;
  }

  const { source, group, onclose }: Props = $props();
  const query = readPages('GET /api/catalog/sources/{name}/left-out', () => ({
    params: { name: source },
    query: { reason: group.reason },
  }));
</script>

<Dialog title={group.label} wide {onclose}>
  <Loaded {query}>
    {#snippet children({ items })}
      <Table label="Entries">
        {#snippet head()}<th>Entry</th><th>Detail</th>{/snippet}
        {#each items as { name, version, detail }, index (index)}
          <tr>
            <td>
              <Untrusted text={name} />
              <span class="muted"><Untrusted text={version ?? ''} /></span>
            </td>
            <td class="muted"><Untrusted text={detail ?? '–'} /></td>
          </tr>
        {/each}
      </Table>
      <LoadMore {query} />
    {/snippet}
  </Loaded>
</Dialog>

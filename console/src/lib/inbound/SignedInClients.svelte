<script lang="ts">
  import { api } from '#lib/api/client.ts';
  import { read, readAll } from '#lib/api/queries.ts';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Time from '#lib/ui/Time.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const instance = read('GET /api/instance');
  const query = readAll('GET /api/clients');

  async function revoke(name: string) {
    await api('DELETE /api/agents/{name}', { params: { name } });
    toast(`Revoked ${name}.`);
  }
</script>

<Section
  title="Your clients"
  description="Give a chat app or an editor this address. It sends you here to sign in, and needs no key."
>
  {#if instance.data}<CodeBlock label="address" text="{instance.data.public_url}/mcp" />{/if}
  <Loaded {query}>
    {#snippet children(clients)}
      {#if clients.length > 0}
        <Table label="Your clients">
          {#snippet head()}
            <th>Client</th><th>Agent</th><th class="wide-only">Team</th>
            <th class="wide-only">Signed in</th>
            <th><span class="visually-hidden">Actions</span></th>
          {/snippet}
          {#each clients as { name, agent, team, created_at } (agent)}
            <tr>
              <td><Untrusted text={name} /></td>
              <td><a href="/agents/{agent}">{agent}</a></td>
              <td class="wide-only">{team}</td>
              <td class="wide-only muted"><Time at={created_at} /></td>
              <td>
                <ConfirmButton
                  label="Revoke"
                  question="Revoke {agent}?"
                  onconfirm={() => revoke(agent)}
                >
                  The client is signed out at once. The records of its calls stay.
                </ConfirmButton>
              </td>
            </tr>
          {/each}
        </Table>
      {/if}
    {/snippet}
  </Loaded>
</Section>

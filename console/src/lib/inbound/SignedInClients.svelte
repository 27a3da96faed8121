<script lang="ts">
  import { api } from '#lib/api/client.ts';
  import { read, readAll } from '#lib/api/queries.ts';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Section from '#lib/ui/Section.svelte';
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
        <div class="panel divided">
          {#each clients as { name, agent, team, created_at } (agent)}
            <div class="padded row spread">
              <div>
                <strong><Untrusted text={name} /></strong>
                <p class="small muted">
                  <a href="/agents/{agent}">{agent}</a> in {team} · signed in <Time
                    at={created_at}
                  />
                </p>
              </div>
              <ConfirmButton
                label="Revoke"
                question="Revoke {agent}?"
                onconfirm={() => revoke(agent)}
              >
                The client is signed out at once. The records of its calls stay.
              </ConfirmButton>
            </div>
          {/each}
        </div>
      {/if}
    {/snippet}
  </Loaded>
</Section>

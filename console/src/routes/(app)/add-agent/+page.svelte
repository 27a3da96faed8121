<script lang="ts">
  import Users from '@lucide/svelte/icons/users';
  import { addressValue } from '#lib/address.ts';
  import AgentFields from '#lib/agents/AgentFields.svelte';
  import AgentTools from '#lib/agents/AgentTools.svelte';
  import ConnectClient from '#lib/agents/ConnectClient.svelte';
  import { defaultSettings } from '#lib/agents/settings.ts';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { readAll } from '#lib/api/queries.ts';
  import type { Reply } from '#lib/api/types.ts';
  import { managesSettings } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Form from '#lib/ui/Form.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import TextField from '#lib/ui/TextField.svelte';

  const back = { label: 'Agents', href: '/agents' };
  const teams = readAll('GET /api/teams');
  let name = $state('');
  let settings = $state(defaultSettings(addressValue('team')));
  let created = $state.raw<Reply<'POST /api/agents'>>();

  $effect(() => {
    if (teams.isFetchedAfterMount && teams.data?.length === 1)
      settings.team ||= teams.data[0]?.id ?? '';
  });

  const create = new Action(async () => {
    created = await api('POST /api/agents', { body: { name, ...settings } });
    scrollTo({ top: 0 });
  });
</script>

{#if created}
  <PageHeader title="{created.name} is ready" {back}>
    <Button variant="primary" href="/agents/{created.name}">Done</Button>
  </PageHeader>
  <ConnectClient name={created.name} key={created.key} />
  <AgentTools name={created.name} />
{:else}
  <PageHeader title="New agent" {back} />
  {#if teams.data?.length === 0}
    <EmptyState
      icon={Users}
      title={managesSettings() ? 'Make a team first' : 'You are not in a team yet'}
      description="Every agent belongs to a team, whose allowance limits it.{managesSettings()
        ? ''
        : ' Ask an admin to add you to one.'}"
    >
      {#if managesSettings()}<Button variant="primary" href="/add-team">New team</Button>{/if}
    </EmptyState>
  {:else}
    <div class="panel padded">
      <Form action={create} submit="Create agent">
        <AgentFields isNew bind:settings error={create.error}>
          <TextField
            label="Name"
            required
            placeholder="helpdesk"
            hint="Lower-case letters, digits and dashes."
            error={create.error?.fields.name}
            bind:value={name}
          />
        </AgentFields>
      </Form>
    </div>
  {/if}
{/if}

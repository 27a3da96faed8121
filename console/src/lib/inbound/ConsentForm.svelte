<script lang="ts">
  import { untrack } from 'svelte';
  import { EVERYTHING } from '#lib/agents/settings.ts';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Body, Person, Reply } from '#lib/api/types.ts';
  import { ACTION_TYPES } from '#lib/labels.ts';
  import { wholeConnector } from '#lib/teams/grants.ts';
  import Button from '#lib/ui/Button.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import ReachFields from './ReachFields.svelte';
  import { destinationOf } from './words.ts';

  type Answer = Body<'POST /api/consents/{id}'>;

  interface Props {
    id: string;
    request: Reply<'GET /api/consents/{id}'>;
    person: Person;
    onanswered: (decision: Answer['decision']) => void;
  }

  const READ_ONLY = Object.fromEntries(
    Object.keys(ACTION_TYPES).flatMap((type) => (type === 'read' ? [] : [[type, 'deny' as const]])),
  );

  const { id, request, person, onanswered }: Props = $props();
  const { client, redirect_uri: redirectUri, bridge, teams } = untrack(() => request);
  let team = $state(teams.length === 1 ? (teams[0]?.id ?? '') : '');
  let policy = $state([bridge ? wholeConnector(bridge) : EVERYTHING]);
  let isReadOnly = $state(false);
  const allowance = $derived(teams.find((own) => own.id === team)?.allowance);

  const answer = new Action(async (body: Answer) => {
    const { continue_at } = await api('POST /api/consents/{id}', { params: { id }, body });
    onanswered(body.decision);
    // A form's target is held to the content security policy through every redirect; this is not.
    location.assign(continue_at);
  });

  function allow(event: SubmitEvent) {
    event.preventDefault();
    void answer.run({ decision: 'allow', team, policy, authority: isReadOnly ? READ_ONLY : {} });
  }
</script>

<Facts>
  <Fact label="Client">
    <strong><Untrusted text={client.name} /></strong>
    <p class="small muted">
      {client.published_by
        ? `Published by ${client.published_by}`
        : 'It chose this name itself, and nobody has checked it.'}
    </p>
  </Fact>
  <Fact label="Access goes to">
    <strong>{destinationOf(redirectUri)}</strong>
    <p class="small muted"><Untrusted text={redirectUri} /></p>
  </Fact>
  <Fact label="It acts as">
    {person.name}
    <p class="small muted"><Untrusted text={person.email ?? ''} /></p>
  </Fact>
  {#if bridge}<Fact label="It may use">Only the connector <code>{bridge}</code></Fact>{/if}
</Facts>
<form class="stack" onsubmit={allow}>
  {#if teams.length === 0}
    <Notice tone="warning" title="You are in no team yet">
      <p>A client uses what its team is allowed. Ask an admin to add you to one.</p>
    </Notice>
  {:else}
    <SelectField label="Team" required bind:value={team}>
      <option value="" disabled>Choose a team</option>
      {#each teams as own (own.id)}<option value={own.id}>{own.name}</option>{/each}
    </SelectField>
    {#if allowance && !bridge}
      <ReachFields bind:policy holder={{ team, allowance, owner: person.id }} />
    {/if}
    <label class="choice">
      <input type="checkbox" bind:checked={isReadOnly} />Read only: refuse all its actions
    </label>
  {/if}
  {#if answer.error}<Notice tone="danger">{answer.error.message}</Notice>{/if}
  <div class="row">
    <Button
      type="submit"
      variant="primary"
      disabled={teams.length === 0 || policy.length === 0}
      busy={answer.pending}
    >
      Allow
    </Button>
    <Button onclick={() => answer.run({ decision: 'deny' })}>Deny</Button>
  </div>
</form>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ApiError } from '#lib/api/client.ts';
  import { readAll } from '#lib/api/queries.ts';
  import { canOver, signedInPerson } from '#lib/session.ts';
  import CapFields from '#lib/spend/CapFields.svelte';
  import RateFields from '#lib/spend/RateFields.svelte';
  import GrantPicker from '#lib/teams/GrantPicker.svelte';
  import { withGrant } from '#lib/teams/grants.ts';
  import TeamField from '#lib/teams/TeamField.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import AuthorityFields from './AuthorityFields.svelte';
  import { type AgentSettings, EVERYTHING } from './settings.ts';

  interface Props {
    settings: AgentSettings;
    error?: ApiError;
    /** A new agent needs no more than a name and a team, so the rest starts folded. */
    isNew?: boolean;
    /** Fields that stand before the team. */
    children?: Snippet;
  }

  let { settings = $bindable(), error, isNew = false, children: leading }: Props = $props();
  const teams = readAll('GET /api/teams');
  const connectors = readAll('GET /api/connectors');

  const me = signedInPerson()?.id ?? null;
  const owner = settings.owner ?? me;
  const allowance = $derived(teams.data?.find(({ id }) => id === settings.team)?.allowance ?? []);
  const hasEverything = $derived(settings.policy.includes(EVERYTHING));

  // Only a team's admins make agents that belong to the team as a whole.
  const mustBeOwn = $derived(!canOver('agents.manage', { team: settings.team }));
  $effect(() => {
    if (mustBeOwn && settings.team) settings.owner = me;
  });

  function ontoggle(resource: string, isGranted: boolean) {
    settings.policy = withGrant(settings.policy, resource, isGranted);
  }
</script>

<div class="columns">
  {@render leading?.()}
  <Loaded query={teams}>
    {#snippet children(all)}<TeamField teams={all} bind:value={settings.team} />{/snippet}
  </Loaded>
</div>
<fieldset class="stack tight">
  <legend>Policy</legend>
  <label class="choice">
    <input
      type="radio"
      name="policy"
      checked={hasEverything}
      onchange={() => ontoggle(EVERYTHING, true)}
    />All that its team is allowed
  </label>
  <label class="choice">
    <input
      type="radio"
      name="policy"
      checked={!hasEverything}
      onchange={() => ontoggle(EVERYTHING, false)}
    />Only the connectors and tools that I choose
  </label>
  {#if !hasEverything}
    <Loaded query={connectors}>
      {#snippet children(all)}
        <GrantPicker
          connectors={all}
          holder={{ team: settings.team, owner: settings.owner, allowance }}
          grants={settings.policy}
          {ontoggle}
        />
      {/snippet}
    </Loaded>
  {/if}
</fieldset>
<fieldset>
  <legend>Owner</legend>
  <label class="choice">
    <input
      type="checkbox"
      disabled={mustBeOwn}
      bind:checked={
        () => settings.owner !== null, (isPersonal) => (settings.owner = isPersonal ? owner : null)
      }
    />
    {owner === me
      ? 'My personal agent, which can also use my personal connectors'
      : `The personal agent of ${owner}`}
  </label>
</fieldset>
<details open={!isNew} oninvalidcapture={({ currentTarget }) => (currentTarget.open = true)}>
  <summary>Limits and other settings</summary>
  <div class="stack">
    <fieldset>
      <legend>Tool search</legend>
      <label class="choice">
        <input type="checkbox" bind:checked={settings.tool_search} />
        List a search in place of every tool, to keep a large list out of the model’s context
      </label>
    </fieldset>
    <AuthorityFields bind:authority={settings.authority} />
    <CapFields bind:cap={settings.spend_cap} {error} />
    <RateFields bind:limit={settings.rate_limit} {error} />
    <TextField
      label="Approval wait in seconds"
      type="number"
      required
      min="0"
      step="any"
      hint="How long a call stays open for a decision. After that, the agent is told to collect the result later."
      error={error?.fields.approval_wait_s}
      bind:value={settings.approval_wait_s}
    />
  </div>
</details>

<style>
  summary {
    width: fit-content;
    font-weight: 500;
  }
  summary + div {
    margin-top: 1rem;
  }
</style>

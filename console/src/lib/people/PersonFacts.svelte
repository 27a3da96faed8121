<script lang="ts">
  import type { Permission } from '#lib/api/types.ts';
  import { canOver } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { type Account, PERMISSIONS, ROLES, signInWays, TEAM_ROLES } from './words.ts';

  const { person }: { person: Account } = $props();
</script>

{#snippet extras(permissions: Permission[])}
  {#each permissions as permission (permission)}
    <Badge label={PERMISSIONS[permission]} hint={permission} />
  {/each}
{/snippet}

{#snippet owned(names: string[], under: string, permission: Permission)}
  <div class="row">
    {#each names as name (name)}
      {#if canOver(permission, { owner: person.id })}<a href="{under}/{name}">
          {name}
        </a>{:else}<span>
          {name}
        </span>{/if}
    {:else}
      <span class="muted">None</span>
    {/each}
  </div>
{/snippet}

<div class="panel padded">
  <Facts>
    <Fact label="E-mail"><Untrusted text={person.email} /></Fact>
    <Fact label="Role">
      <div class="row tight">{ROLES[person.role].label}{@render extras(person.permissions)}</div>
      <p class="small muted">{ROLES[person.role].hint}</p>
    </Fact>
    <Fact label="Teams">
      <div class="stack tight">
        {#each person.teams as { team, role, permissions } (team)}
          <div class="row tight">
            <a href="/teams/{team}">{team}</a>
            {#if role === 'admin'}<Badge {...TEAM_ROLES.admin} />{/if}
            {@render extras(permissions)}
          </div>
        {:else}
          <span class="muted">None</span>
        {/each}
      </div>
    </Fact>
    <Fact label="Sign-in">
      {signInWays(person)}
      {#if person.link_expires_at}
        <span class="muted">
          · the link {Date.parse(person.link_expires_at) > Date.now() ? 'expires' : 'expired'}
          <Time at={person.link_expires_at} />
        </span>
      {/if}
    </Fact>
    <Fact label="Agents">{@render owned(person.agents, '/agents', 'agents.manage')}</Fact>
    <Fact label="Connectors">
      {@render owned(person.connectors, '/connectors', 'connectors.manage')}
    </Fact>
  </Facts>
</div>

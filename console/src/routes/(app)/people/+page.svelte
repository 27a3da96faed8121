<script lang="ts">
  import { AddressSearch } from '#lib/address.svelte.ts';
  import { readPages } from '#lib/api/queries.ts';
  import Invite from '#lib/people/Invite.svelte';
  import { ROLES, signInWays } from '#lib/people/words.ts';
  import { can, signedInPerson } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const LONGEST_SEARCH = 254;
  const TEAMS_SHOWN = 3;

  const search = new AddressSearch();
  const query = readPages('GET /api/people', () => ({
    query: { search: search.text.slice(0, LONGEST_SEARCH), limit: 25 },
    keepsLast: true,
  }));
</script>

<PageHeader title="People" description="Who can sign in, and what each may do.">
  {#if can('sign_in.manage')}<Button href="/people/single-sign-on">Single sign-on</Button>{/if}
  <Invite />
</PageHeader>
<div class="stack">
  <SearchBox label="Search people" bind:value={search.text} />
  <Loaded {query}>
    {#snippet children({ items })}
      {#if items.length > 0}
        <Table label="People">
          {#snippet head()}
            <th>Name</th><th>Role</th><th class="wide-only">Teams</th><th class="wide-only">
              Sign-in
            </th>
          {/snippet}
          {#each items as person (person.id)}
            {const { teams } = $derived(person)}
            <tr>
              <td>
                <a class="row-link" href="/people/{person.id}">{person.name}</a>
                {#if person.id === signedInPerson()?.id}<Badge label="You" />{/if}
                {#if person.status === 'invited'}<Badge tone="warning" label="Invited" />{/if}
                <p class="small muted"><Untrusted text={person.email} /></p>
              </td>
              <td>
                {person.role === 'member' && teams.some(({ role }) => role === 'admin')
                  ? 'Team admin'
                  : ROLES[person.role].label}
              </td>
              <td class="wide-only wraps">
                {teams
                  .slice(0, TEAMS_SHOWN)
                  .map(({ team }) => team)
                  .join(', ') || '–'}
                {#if teams.length > TEAMS_SHOWN}<span class="muted">
                    +{teams.length - TEAMS_SHOWN}
                  </span>{/if}
              </td>
              <td class="wide-only muted">{signInWays(person)}</td>
            </tr>
          {/each}
        </Table>
        <LoadMore {query} />
      {:else}
        <EmptyState title="Nobody matches" />
      {/if}
    {/snippet}
  </Loaded>
</div>

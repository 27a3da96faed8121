<script lang="ts">
  import UserPlus from '@lucide/svelte/icons/user-plus';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { readAll } from '#lib/api/queries.ts';
  import { can, canOver } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import Options from '#lib/ui/Options.svelte';
  import Section from '#lib/ui/Section.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import TeamStandingTicks from './TeamStandingTicks.svelte';
  import { type Member, type Membership, PERMISSIONS, TEAM_ROLES } from './words.ts';

  const { team }: { team: string } = $props();
  const query = readAll('GET /api/teams/{id}/members', () => ({ params: { id: team } }));
  let editing = $state<{ name?: string; email: string; membership: Membership }>();

  const save = new Action(async () => {
    if (!editing) return;
    const { role, permissions } = editing.membership;
    await api('PUT /api/teams/{id}/members/{person}', {
      params: { id: team, person: editing.email },
      body: { role, permissions },
    });
  });

  function open({ name, email = '', role = 'member', permissions = [] }: Partial<Member> = {}) {
    editing = { name, email, membership: { team, role, permissions: [...permissions] } };
  }

  const remove = (person: string) =>
    api('DELETE /api/teams/{id}/members/{person}', { params: { id: team, person } });
</script>

<Section title="Members" description="They can make personal agents that use the allowance.">
  {#snippet actions()}<Button icon={UserPlus} onclick={() => open()}>Add member</Button>{/snippet}
  <Loaded {query}>
    {#snippet children(members)}
      <LongList
        label="Members"
        items={members}
        key={({ id }) => id}
        empty="Nobody yet."
        atFirst={8}
      >
        {#snippet children(member)}
          <div class="row spread">
            <div>
              <div class="row tight">
                <strong>
                  {#if can('people.manage')}<a href="/people/{member.id}">
                      {member.name}
                    </a>{:else}{member.name}{/if}
                </strong>
                {#if member.role === 'admin'}<Badge {...TEAM_ROLES.admin} />{/if}
                {#each member.permissions as one (one)}<Badge label={PERMISSIONS[one]} />{/each}
                {#if member.status === 'invited'}<Badge tone="warning" label="Invited" />{/if}
              </div>
              <p class="small muted"><Untrusted text={member.email} /></p>
            </div>
            {#if member.permissions.every((one) => canOver(one, { team }))}
              <div class="row">
                <Button aria-label="Edit {member.name}" onclick={() => open(member)}>Edit</Button>
                <ConfirmButton
                  label="Remove"
                  question="Remove {member.name} from the team?"
                  onconfirm={() => remove(member.id)}
                >
                  Their personal agents in this team are revoked.
                </ConfirmButton>
              </div>
            {/if}
          </div>
        {/snippet}
      </LongList>
    {/snippet}
  </Loaded>
</Section>
{#if editing}
  <FormDialog
    title={editing.name ? `Edit ${editing.name}` : 'Add member'}
    action={save}
    submit={editing.name ? 'Save' : 'Add'}
    onclose={() => (editing = undefined)}
  >
    {#if !editing.name}
      <TextField
        label="E-mail"
        type="email"
        required
        hint="Of someone who has been invited to Sluice."
        bind:value={editing.email}
      />
    {/if}
    <SelectField
      label="Role"
      hint={TEAM_ROLES[editing.membership.role].hint}
      bind:value={editing.membership.role}
    >
      <Options labels={TEAM_ROLES} />
    </SelectField>
    <TeamStandingTicks bind:membership={editing.membership} />
  </FormDialog>
{/if}

<style>
  p,
  strong {
    overflow-wrap: anywhere;
  }
</style>

<!-- @component The frame of both pages that add a connector. Its children test the server. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Body, Reply } from '#lib/api/types.ts';
  import ServerKind from '#lib/sandbox/ServerKind.svelte';
  import { SHARED_STATE } from '#lib/sandbox/words.ts';
  import { approvedTools } from '#lib/tools/ticks.ts';
  import ToolTicks from '#lib/tools/ToolTicks.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Section from '#lib/ui/Section.svelte';
  import type { Addition } from './addition.svelte.ts';
  import IconField from './IconField.svelte';
  import NameAndScope from './NameAndScope.svelte';
  import ServerFacts from './ServerFacts.svelte';

  const WORDS = {
    remote: {
      first: 'Test a remote MCP server',
      risk: 'this server, and it will see what agents send to it',
    },
    local: {
      first: 'Try a package in a temporary sandbox',
      risk: 'this code, and it will see its variables and what agents send to it',
    },
  };

  interface Props {
    kind: keyof typeof WORDS;
    addition: Addition<Reply<'POST /api/connectors/test'>>;
    test: Action;
    /** How to reach the server. */
    server: () => Omit<Body<'POST /api/connectors'>, 'name'>;
    disabled?: boolean;
    children: Snippet;
  }

  const { kind, addition, test, server, disabled, children }: Props = $props();
  const { result } = $derived(addition);
  let icon = $state<string>();
  let acceptsRisk = $state(false);

  const save = new Action(() => {
    const tools = result?.ok ? approvedTools(addition.ticks) : undefined;
    const body = { ...server(), tools, icon_data: icon, accept_risk: acceptsRisk };
    return addition.add(
      (placing) => api('POST /api/connectors', { body: { ...body, ...placing } }),
      test.run,
    );
  });
</script>

<PageHeader
  title="Add connector"
  description="{WORDS[kind].first}, then choose its tools. Nothing is saved until you add it."
  back={{ label: 'Connectors', href: '/connectors' }}
>
  <ServerKind {kind} />
</PageHeader>
<div class="panel padded stack">
  {@render children()}
  {#if result?.ok && !test.pending}
    <div role="status"><Notice tone="success" title="The server answers" /></div>
    <ServerFacts found={result} isLocal={kind === 'local'} />
  {/if}
</div>
{#if result?.ok}
  <Section
    title="Tools"
    description="Agents get only ticked tools, as they are defined now. A tool that changes later is blocked until you approve it again."
  >
    <ToolTicks bind:ticks={addition.ticks} />
  </Section>
{/if}
{#if result?.ok || result?.oauth}
  <div class="panel padded">
    <Form
      action={save}
      submit={result.ok ? 'Add connector' : 'Add and authorize'}
      {disabled}
      unsaved
    >
      <NameAndScope {addition} nameError={save.error?.fields.name} />
      <IconField bind:data={icon} />
      {#if kind === 'local'}<Notice>{SHARED_STATE}</Notice>{/if}
      <label class="choice">
        <input type="checkbox" required bind:checked={acceptsRisk} />
        I accept the risk: nobody has vetted {WORDS[kind].risk}.
      </label>
    </Form>
  </div>
{/if}

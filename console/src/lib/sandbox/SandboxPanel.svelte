<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { read, refresh } from '#lib/api/queries.ts';
  import type { Connector } from '#lib/api/types.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Time from '#lib/ui/Time.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import Output from './Output.svelte';
  import type { StoredPackage } from './package.ts';
  import Refusals from './Refusals.svelte';
  import { FAILURES, SHARED_STATE, STAGES, STATES } from './words.ts';

  const { connector, stdio }: { connector: Connector; stdio: StoredPackage } = $props();
  const params = $derived({ name: connector.name });
  const query = read('GET /api/connectors/{name}/sandbox', () => ({
    params,
    refetchInterval: 1_000,
  }));
  const state = $derived(query.data?.state);
  const isEditable = $derived(connector.source === 'console');

  // The connector's status follows its sandbox, and no event says so.
  $effect(() => {
    if (state === 'running' || state === 'failed')
      void refresh((key) => key === 'GET /api/connectors/{name}');
  });

  const restart = () => api('POST /api/connectors/{name}/sandbox/restart', { params });
  const start = new Action(restart);
  const allow = new Action(async (host: string) => {
    const body = { stdio: { egress: [...stdio.egress, host] } };
    await api('PATCH /api/connectors/{name}', { params, body });
    toast(`Allowed ${host}.`);
  });
</script>

<Section title="Sandbox" description={SHARED_STATE}>
  <Loaded {query}>
    {#snippet children(sandbox)}
      {const { failure, output, refusals } = $derived(sandbox)}
      <div class="panel padded stack">
        <div class="row spread">
          <div class="row" role="status">
            <Badge {...STATES[sandbox.state]} />
            <span class="muted">
              {#if sandbox.stage}
                {STAGES[sandbox.stage]}…
              {:else if sandbox.started_at}
                Started <Time at={sandbox.started_at} /> on {sandbox.driver}.
              {:else if sandbox.retry_at && Date.parse(sandbox.retry_at) - query.dataUpdatedAt < 60_000}
                Next attempt in under a minute.
              {:else if sandbox.retry_at}
                Next attempt <Time at={sandbox.retry_at} />.
              {:else if state === 'idle'}
                It starts on the next call. Its tools stay listed.
              {/if}
            </span>
          </div>
          {#if state === 'running' || state === 'starting'}
            <ConfirmButton label="Restart" question="Restart {connector.name}?" onconfirm={restart}>
              The server loses its memory and its files, and calls in flight are cut off.
            </ConfirmButton>
          {:else if state === 'idle' || state === 'failed'}
            <Button busy={start.pending} onclick={() => start.runOrToast()}>Start now</Button>
          {/if}
        </div>
        {#if failure && state !== 'stopped'}
          <Notice tone={state === 'failed' ? 'danger' : 'warning'}>
            <strong>{FAILURES[failure.code]}</strong>
            <p>
              <Untrusted text={failure.message} />
              <span class="muted">(<Time at={failure.at} />)</span>
            </p>
          </Notice>
        {/if}
        {#if refusals.length > 0}
          <div>
            <h3>Refused hosts</h3>
            <p class="small muted">
              {isEditable
                ? 'Allowing a host restarts the server, which can then send it whatever it holds.'
                : 'To allow one, add it to egress in the organization’s file.'}
            </p>
          </div>
          <Refusals
            {refusals}
            disabled={allow.pending}
            onallow={isEditable ? allow.runOrToast : undefined}
          />
        {/if}
        <div>
          <h3>Output</h3>
          <p class="small muted">
            {output.length > 0
              ? 'The last lines that it printed, with its secrets masked.'
              : 'It has printed nothing.'}
          </p>
        </div>
        {#if output.length > 0}<Output lines={output} />{/if}
      </div>
    {/snippet}
  </Loaded>
</Section>

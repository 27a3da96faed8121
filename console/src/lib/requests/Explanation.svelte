<!-- @component Why a call ended as it did, what to do about it, and whom to ask. -->
<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import type { CallRecord } from '#lib/api/types.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import Notice from '#lib/ui/Notice.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { codeLabel } from './codes.ts';

  const { request, code }: { request: CallRecord; code: string } = $props();
  const outcome = $derived(OUTCOMES[request.outcome]);
  const title = $derived(codeLabel(code));
  const help = read('GET /api/requests/{id}/help', () => ({ params: { id: request.id } }));

  function letterTo(email: string): string {
    const subject = encodeURIComponent(`Sluice: a call by ${request.agent} ended in ${code}`);
    const address = encodeURIComponent(email).replace('%40', '@');
    return `mailto:${address}?subject=${subject}&body=${encodeURIComponent(location.href)}`;
  }
</script>

<Notice tone={outcome.tone} {title}>
  <div class="stack tight">
    <p>
      {#if request.reason && request.reason !== `${title}.`}<Untrusted text={request.reason} />{/if}
      {outcome.hint}
    </p>
    {#if help.data?.advice && !help.data.viewer_can_help}
      <p>{help.data.advice}</p>
      {#if help.data.people.length > 0}
        <div class="row">
          <span>Ask:</span>
          <ul class="row" aria-label="People who can help">
            {#each help.data.people as { id, name, email } (id)}
              <li><a href={letterTo(email)} title={email}><Untrusted text={name} /></a></li>
            {/each}
          </ul>
        </div>
      {/if}
    {/if}
  </div>
</Notice>

<style>
  ul {
    --gap: 0.25rem 0.75rem;
    min-width: 0;
  }
  a {
    font-weight: 500;
    overflow-wrap: anywhere;
    text-decoration-color: currentColor;
  }
</style>

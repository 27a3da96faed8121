<!-- @component A run's rounds and tool calls in their order, each with a bar for when it ran. -->
<script lang="ts">
  import Hourglass from '@lucide/svelte/icons/hourglass';
  import Sparkles from '@lucide/svelte/icons/sparkles';
  import Wrench from '@lucide/svelte/icons/wrench';
  import type { CallRecord } from '#lib/api/types.ts';
  import { cost, duration } from '#lib/format.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { isRound, isWait, spanOf, tokensOf } from './run.ts';

  const { steps }: { steps: CallRecord[] } = $props();
  const whole = $derived(spanOf(steps));
  const share = (milliseconds: number) => `${(100 * milliseconds) / (whole.length || 1)}%`;

  function nameOf(step: CallRecord): string {
    if (isRound(step)) return `Round ${step.round}`;
    return isWait(step) ? 'Waited for the approval' : step.resource.replace(/^tool:/, '');
  }

  function detailsOf({ tokens, cost_micros, duration_ms }: CallRecord): string {
    const parts = [
      duration_ms !== null && duration(duration_ms),
      tokens && tokensOf(tokens),
      cost_micros !== null && cost(cost_micros),
    ];
    return parts.filter(Boolean).join(' · ');
  }
</script>

<ol class="panel divided" aria-label="Timeline">
  {#each steps as step (step.id)}
    {const Glyph = $derived(isRound(step) ? Sparkles : isWait(step) ? Hourglass : Wrench)}
    {const span = $derived(spanOf([step]))}
    <li>
      <div class={['words', !isRound(step) && 'nested']}>
        <Glyph />
        <div class="row tight">
          <a href="/requests/{step.id}"><Untrusted text={nameOf(step)} /></a>
          <Badge {...OUTCOMES[step.outcome]} />
          {#if step.error_code}<code class="small muted">{step.error_code}</code>{/if}
        </div>
        <p class="small muted">{detailsOf(step)}</p>
      </div>
      <div class="track" aria-hidden="true">
        <span
          data-tone={isRound(step) && step.outcome === 'succeeded'
            ? 'accent'
            : OUTCOMES[step.outcome].tone}
          style:left="min({share(span.start - whole.start)}, 100% - 4px)"
          style:width={share(span.length)}
        ></span>
      </div>
    </li>
  {/each}
</ol>

<style>
  ol {
    margin: 0;
    padding: 0;
    list-style: none;
  }
  li {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(18rem, 100%), 1fr));
    align-items: center;
    gap: 0.375rem 1rem;
    padding: 0.625rem 1.125rem;
  }
  .words {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    column-gap: 0.375rem;
    overflow-wrap: anywhere;
  }
  .words > :global(svg) {
    grid-row: span 2;
    margin-top: 0.15rem;
  }
  .nested {
    padding-left: 1.375rem;
  }
  .track {
    position: relative;
    height: 0.5rem;
    border-radius: var(--radius);
    background: var(--hover);
  }
  .track span {
    position: absolute;
    inset-block: 0;
    min-width: 4px;
    border-radius: inherit;
    background: var(--tone);
  }
</style>

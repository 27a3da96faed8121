<script lang="ts">
  import Badge from '#lib/ui/Badge.svelte';
  import Diff from '#lib/ui/Diff.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { type Change, CHANGE_TYPES, fieldLabel, kindLabel, linesOf } from './words.ts';

  const SHORT = 60;

  const { change }: { change: Change } = $props();
  const fields = $derived(
    change.fields
      .map(({ field, before, after }) => ({
        label: fieldLabel(field),
        before: linesOf(field, before),
        after: linesOf(field, after),
        isList: Array.isArray(before) || Array.isArray(after),
      }))
      .filter(({ before, after }) => before || after),
  );
  const isShort = (text: string) => text.length < SHORT && !text.includes('\n');
</script>

<div class="stack tight">
  <div class="row tight">
    <Badge {...CHANGE_TYPES[change.type]} />
    <span class="muted">{kindLabel(change.kind)}</span>
    <a href="/trail?{new URLSearchParams({ kind: change.kind, name: change.name })}">
      <Untrusted text={change.name} />
    </a>
  </div>
  <dl class="small">
    {#each fields as { label, before, after, isList }, index (index)}
      <dt class="muted"><Untrusted text={label} /></dt>
      <dd>
        {#if before === after}
          <span class="muted">Replaced; the trail keeps no secret</span>
        {:else if !before || !after || (isShort(before) && isShort(after) && !isList)}
          {#if before}<del><Untrusted text={before} /></del>{/if}
          {#if before && after}<span class="muted">→</span>{/if}
          {#if after}<ins><Untrusted text={after} /></ins>{/if}
          {#if !after && change.type === 'changed'}<span class="muted">→ none</span>{/if}
        {:else}
          <Diff {before} {after} />
        {/if}
      </dd>
    {/each}
  </dl>
</div>

<style>
  dl {
    display: grid;
    grid-template-columns: minmax(0, 13rem) minmax(0, 1fr);
    align-items: baseline;
    gap: 0.375rem 1rem;
  }
  a,
  dl {
    overflow-wrap: anywhere;
  }
  ins,
  del {
    display: inline-flex;
    padding: 0.0625rem 0.3125rem;
    border-radius: 4px;
    background: var(--success-soft);
    font-family: var(--font-mono);
    text-decoration: none;
    white-space: pre-wrap;
  }
  del {
    background: var(--danger-soft);
  }
  @media (width < 48rem) {
    dl {
      grid-template-columns: minmax(0, 1fr);
      row-gap: 0.125rem;
    }
    dd {
      margin-bottom: 0.375rem;
    }
  }
</style>

<script lang="ts">
  import type { Item } from '#lib/api/types.ts';
  import { ACTION_TYPES } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { previewOf } from './preview.ts';

  const MAY_HAVE_RUN = { label: 'May have run', tone: 'danger' } as const;

  const {
    approval,
    isSelected,
    onselect,
  }: { approval: Item<'GET /api/approvals'>; isSelected: boolean; onselect: () => void } = $props();

  const given = $derived(approval.approvals.filter(({ lapsed }) => !lapsed).length);
  const progress = $derived(
    approval.approvals_needed > 1 ? `${given} of ${approval.approvals_needed} · ` : '',
  );

  /** Scrolls the list alone: on a phone, the page must stay on the request above it. */
  function keepInView(item: HTMLElement) {
    const list = item.closest('ul');
    if (!isSelected || !list) return;
    const [inner, outer] = [item.getBoundingClientRect(), list.getBoundingClientRect()];
    list.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
  }
</script>

<button aria-current={isSelected} onclick={onselect} {@attach keepInView}>
  <strong><Untrusted text={approval.tool} /></strong>
  <Badge {...approval.may_have_run ? MAY_HAVE_RUN : ACTION_TYPES[approval.action_type]} />
  <span class="small"><Untrusted text={previewOf(approval.arguments)} /></span>
  <span class="small muted"><Time at={approval.created_at} /></span>
  <span class="small muted who">{progress}{approval.agent} · {approval.connector}</span>
</button>

<style>
  button {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    place-items: center end;
    gap: 0.125rem 0.5rem;
    width: 100%;
    padding: 0.625rem 0.875rem;
    border: 0;
    outline-offset: -2px;
    background: none;
    text-align: left;
  }
  button > :nth-child(odd) {
    justify-self: stretch;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .who {
    grid-column: span 2;
  }
  button:hover {
    background: var(--sunken);
  }
  button[aria-current='true'] {
    background: var(--sunken);
    box-shadow: inset 3px 0 var(--accent);
  }
</style>

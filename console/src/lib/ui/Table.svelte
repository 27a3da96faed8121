<!--
@component
A link of class `row-link` makes its whole row clickable. A `wide-only` cell is hidden on a phone.
Only the first cell and those of class `wraps` break their lines.
-->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { label, head, children }: { label: string; head: Snippet; children: Snippet } = $props();
</script>

<div class="panel">
  <table aria-label={label}>
    <thead><tr>{@render head()}</tr></thead>
    <tbody>{@render children()}</tbody>
  </table>
</div>

<style>
  div {
    overflow-x: auto;
  }
  table {
    width: 100%;
    border-collapse: collapse;
  }
  table :global {
    th,
    td {
      padding: 0.625rem 0.875rem;
      text-align: left;
    }
    th {
      padding-block: 0.5rem;
      background: var(--sunken);
      color: var(--muted);
      font-size: 0.75rem;
      font-weight: 500;
      white-space: nowrap;
    }
    td {
      border-top: 1px solid var(--line);
    }
    td + td {
      white-space: nowrap;
    }
    td:is(:first-child, .wraps) {
      min-width: 6rem;
      white-space: normal;
      overflow-wrap: anywhere;
    }
    tr {
      position: relative;
    }
    tr:has(.row-link):hover {
      background: var(--sunken);
    }
    .row-link {
      font-weight: 500;
      text-decoration: none;
    }
    .row-link::after {
      content: '';
      position: absolute;
      inset: 0;
    }
    td :is(button, a:not(.row-link)) {
      position: relative;
    }
    @media (width < 48rem) {
      :is(th, td) + * {
        padding-left: 0;
      }
    }
  }
</style>

<!-- @component Links to where the viewer can learn more of why a call ended as it did. -->
<script lang="ts">
  import type { CallRecord } from '#lib/api/types.ts';
  import { canOver } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';

  const ABOUT_ACCESS = new Set<string | null>([
    'unknown_tool',
    'authority_denied',
    'approval_void',
  ]);
  const ABOUT_SPEND = new Set<string | null>([
    'spend_cap_exceeded',
    'price_unknown',
    'rate_limited',
  ]);

  const { request }: { request: CallRecord } = $props();
  const { agent, resource, error_code: code, approval_id: approval } = $derived(request);
</script>

{#if request.run_id}<Button href="/runs/{request.run_id}">Open run</Button>{/if}
{#if ABOUT_ACCESS.has(code) && resource.startsWith('tool:') && canOver('agents.manage', request)}
  <Button href="/access?{new URLSearchParams({ agent, resource })}">Explain access</Button>
{/if}
{#if ABOUT_SPEND.has(code)}
  <Button href={canOver('agents.manage', request) ? `/agents/${agent}` : '/spend'}>
    See caps and limits
  </Button>
{/if}
{#if approval && canOver('approvals.decide', request)}
  <Button href="/approvals/{approval}">Open approval</Button>
{/if}

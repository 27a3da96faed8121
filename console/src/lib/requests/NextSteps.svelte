<!-- @component Links to where the viewer can learn more of why a call ended as it did. -->
<script lang="ts">
  import { toolAddress } from '#lib/access/addresses.ts';
  import type { CallRecord } from '#lib/api/types.ts';
  import { canOver, managesSettings, signedInPerson } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import { connectorOf } from './codes.ts';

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
  const ABOUT_SERVER = /^(upstream_|outcome_unknown|result_too_large)/;

  const { request }: { request: CallRecord } = $props();
  const { agent, resource, error_code: code, approval_id: approval } = $derived(request);
  const connector = $derived(connectorOf(resource));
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
{#if connector && ABOUT_SERVER.test(code ?? '') && managesSettings()}
  <Button href="/connectors/{connector}">Open connector</Button>
{/if}
{#if request.rule && managesSettings()}<Button href="/rules">See the rules</Button>{/if}
{#if code === 'credential_required' && request.owner === signedInPerson()?.id}
  <Button href="/connections">Connect your account</Button>
{/if}
{#if connector && approval && request.tried_by === signedInPerson()?.id}
  {const tool = $derived(toolAddress({ connector, name: resource.replace(/^[^/]*\//, '') }))}
  <Button href="{tool}?{new URLSearchParams({ agent, approval })}">See what it returned</Button>
{/if}
{#if approval && canOver('approvals.decide', request)}
  <Button href="/approvals/{approval}">Open approval</Button>
{/if}

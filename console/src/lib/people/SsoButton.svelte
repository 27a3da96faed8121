<script lang="ts">
  import type { Reply } from '#lib/api/types.ts';
  import Button from '#lib/ui/Button.svelte';

  const { sso, next = '/' }: { sso: NonNullable<Reply<'GET /api/session'>['sso']>; next?: string } =
    $props();

  function start() {
    const { pathname, search } = new URL(next, location.href);
    location.assign(`${sso.start_url}?${new URLSearchParams({ next: pathname + search })}`);
  }
</script>

<Button variant="primary" onclick={start}>Sign in with {sso.label}</Button>

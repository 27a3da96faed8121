<script lang="ts">
  import '@fontsource-variable/inter/wght.css';
  import '#lib/styles/tokens.css';
  import '#lib/styles/elements.css';
  import '#lib/styles/layout.css';
  import { QueryClientProvider } from '@tanstack/svelte-query';
  import { queryClient } from '#lib/api/queries.ts';
  import Toasts from '#lib/ui/Toasts.svelte';

  const { children } = $props();
</script>

<QueryClientProvider client={queryClient}>{@render children()}</QueryClientProvider>
<Toasts />

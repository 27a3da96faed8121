<!-- Sign-in leads only to pages of the console, so this one hands an OAuth callback on. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';

  onMount(() => location.replace(`/api/oauth/callback${location.search}`));
</script>

<PageHeader
  title="Finishing the authorization"
  description="Sluice is confirming it with the server. This page moves on by itself."
/>

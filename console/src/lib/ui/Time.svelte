<script lang="ts" module>
  import { createSubscriber } from 'svelte/reactivity';

  const TICK_MS = 10_000;
  const followClock = createSubscriber((tick) => {
    const timer = setInterval(tick, TICK_MS);
    return () => clearInterval(timer);
  });

  function now(): number {
    followClock();
    return Date.now();
  }
</script>

<script lang="ts">
  import { exactTime, relativeTime } from '../format.ts';

  const { at }: { at: string } = $props();
</script>

<time datetime={at} title={exactTime(at)}>{relativeTime(at, now())}</time>

<style>
  time {
    white-space: nowrap;
  }
</style>

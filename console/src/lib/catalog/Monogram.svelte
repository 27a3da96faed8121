<!-- @component A name's initials, in a colour that stays with that name. It fills its parent. -->
<script lang="ts">
  const { name }: { name: string } = $props();
  const initials = $derived((name.match(/(?<![\p{L}\p{N}.])[\p{L}\p{N}]/gu) ?? ['?']).slice(0, 2));
  const hue = $derived(
    Array.from(name.toLowerCase()).reduce((sum, each) => (sum * 31 + each.charCodeAt(0)) % 360, 0),
  );
</script>

<span style:--hue={hue} data-initials={initials.join('').toUpperCase()}></span>

<style>
  span {
    display: grid;
    place-items: center;
    height: 100%;
    background: light-dark(oklch(0.94 0.04 var(--hue)), oklch(0.31 0.05 var(--hue)));
    color: light-dark(oklch(0.4 0.1 var(--hue)), oklch(0.87 0.07 var(--hue)));
    font-weight: 600;
  }
  span::before {
    content: attr(data-initials);
  }
</style>

<!-- @component One choice of a few, such as a filter or a view. -->
<script lang="ts" generics="Value extends string">
  interface Props {
    label: string;
    labels: Record<Value, { label: string }>;
    value: Value;
  }

  let { label, labels, value = $bindable() }: Props = $props();
  const name = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each Object.keys(labels) as Value[] as option (option)}
    <label>
      <input type="radio" {name} value={option} bind:group={value} />{labels[option].label}
    </label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    width: fit-content;
    padding: 2px;
    border-radius: 8px;
    background: var(--hover);
  }
  label {
    position: relative;
    padding: 0.25rem 0.75rem;
    border-radius: var(--radius);
    color: var(--muted);
    font-size: var(--text-small);
    font-weight: 500;
  }
  label:has(:checked) {
    background: var(--raised);
    color: var(--text);
    box-shadow: var(--shadow);
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
  }
  label input[type='radio'] {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    opacity: 0;
    cursor: pointer;
  }
</style>

<script lang="ts">
  let { checked = $bindable() }: { checked: boolean } = $props();
</script>

<div>
  <label class="choice">
    <input type="checkbox" bind:checked />Each person connects their own account
  </label>
  <p class="small muted">
    {checked
      ? 'The credential here only lists the tools. An agent calls as its owner, and one with no owner cannot call.'
      : 'Left off, every agent calls with the credential here.'}
  </p>
</div>

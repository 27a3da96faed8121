<!-- @component Takes an agent's name, and suggests some. Sluice searches, since there may be thousands. -->
<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import { count } from '#lib/format.ts';
  import { ActiveOption } from '#lib/ui/active-option.svelte.ts';
  import TextField from '#lib/ui/TextField.svelte';

  const MOST_SHOWN = 20;
  const LONGEST_SEARCH = 64;

  interface Props {
    label: string;
    value: string;
    hint?: string;
    /** For trying a tool: those that are granted it come first until something is typed. */
    toTry?: { connector: string; tool: string };
  }

  let { label, value = $bindable(), hint, toTry }: Props = $props();
  const listId = $props.id();
  let isOpen = $state(false);
  let typed = $state<string>();
  const search = $derived(typed?.trim().toLowerCase() ?? '');

  const query = read('GET /api/agents', () => ({
    query: { search, order: 'closest' as const, may_try: toTry && 'true', limit: MOST_SHOWN },
    enabled: isOpen,
    keepsLast: true,
  }));
  // Both searches put the closest first, so this one holds each granted agent that the other finds.
  const granted = read('GET /api/tools/{connector}/{tool}/agents', () => ({
    params: toTry ?? { connector: '', tool: '' },
    query: { search, may_try: 'true', limit: MOST_SHOWN },
    enabled: isOpen && toTry !== undefined,
    keepsLast: true,
  }));
  const isCurrent = $derived(query.isSuccess && !query.isPlaceholderData);
  const grantedNames = $derived(new Set(granted.data?.items.map(({ name }) => name)));
  const knowsGrants = $derived(isCurrent && granted.isSuccess && !granted.isPlaceholderData);
  const suggestions = $derived.by(() => {
    const first = search ? [] : (granted.data?.items ?? []);
    const all = [...first, ...(query.data?.items ?? [])];
    return [...new Map(all.map((one) => [one.name, one])).values()].slice(0, MOST_SHOWN);
  });
  const active = new ActiveOption(listId, () => suggestions.map(({ name }) => name));
  const isListed = $derived(isOpen && suggestions.length > 0);

  const status = $derived.by(() => {
    if (query.error) return query.error.message;
    if (!query.data) return 'Searching…';
    const { total } = query.data;
    if (total === 0) return search ? 'No agent has that name.' : 'There is no agent yet.';
    return total > MOST_SHOWN
      ? `${MOST_SHOWN} of ${count(total, 'agent')}. Type to see others.`
      : '';
  });

  function open() {
    isOpen = true;
    active.key = typed === undefined ? value : undefined;
  }

  function close(chosen?: string) {
    if (chosen !== undefined && chosen !== value) value = chosen;
    typed = undefined;
    isOpen = false;
  }

  /** A name that is typed and left stands, so that no call goes out as the agent before it. */
  const keepTyped = () => close(typed === undefined ? undefined : search);

  /** Enter takes no suggestion that was found for an earlier text, unless it was picked. */
  function onkeydown(event: KeyboardEvent) {
    if (!isOpen) {
      if (event.key === 'ArrowDown') open();
    } else if (event.key === 'Escape') {
      close();
    } else if (
      event.key === 'Enter' &&
      !(isListed && (active.key !== undefined || (search && isCurrent)))
    ) {
      event.preventDefault();
      keepTyped();
    } else {
      active.onkeydown(event);
    }
  }
</script>

<div class="picker">
  <TextField
    {label}
    {hint}
    required
    maxlength={LONGEST_SEARCH}
    placeholder="Search agents"
    role="combobox"
    aria-autocomplete="list"
    aria-controls={listId}
    aria-expanded={isListed}
    aria-activedescendant={isListed ? active.id : undefined}
    onfocus={({ currentTarget }) => currentTarget.select()}
    onclick={open}
    onblur={keepTyped}
    {onkeydown}
    bind:value={
      () => typed ?? value,
      (text: string) => {
        typed = text;
        open();
      }
    }
  />
  {#if isOpen}
    <!-- A press must not take the focus from the field, which would close this. -->
    <div class="panel popup" role="presentation" onmousedown={(event) => event.preventDefault()}>
      {#if isListed}
        <div id={listId} role="listbox" aria-label="Agents">
          {#each suggestions as { name, team }, index (name)}
            <button type="button" {...active.attributesOf(index)} onclick={() => close(name)}>
              <span>{name}</span>
              <span class="small muted">
                {knowsGrants && !grantedNames.has(name) ? 'Not granted' : team}
              </span>
            </button>
          {/each}
        </div>
      {/if}
      {#if status}<p class="small muted" role="status">{status}</p>{/if}
    </div>
  {/if}
</div>

<style>
  .picker {
    position: relative;
  }
  .popup {
    position: absolute;
    z-index: 2;
    inset: calc(1.9375rem + var(--control-height)) 0 auto;
    padding: 0.25rem;
    border-color: var(--line-strong);
    box-shadow: var(--shadow-floating);
  }
  [role='listbox'] {
    max-height: 14.5rem;
    overflow-y: auto;
  }
  button {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 0.75rem;
    width: 100%;
    height: var(--control-height);
    padding: 0 0.375rem;
    border: 0;
    border-radius: var(--radius);
    background: none;
  }
  button[aria-selected='true'] {
    background: var(--hover);
  }
  span {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  span + span {
    flex: 1;
    text-align: right;
  }
  p {
    padding: 0.25rem 0.375rem;
  }
</style>

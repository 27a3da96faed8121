const TAKES_TYPING = 'textarea, select, input:not([type="radio"], [type="checkbox"])';

/** A key handler that acts on single, deliberate presses: not on typing, chords or a held key. */
export function shortcuts(
  actions: Partial<Record<string, () => unknown>>,
): (event: KeyboardEvent) => void {
  return (event) => {
    // Caps Lock alone is no chord.
    const action = actions[event.shiftKey ? event.key : event.key.toLowerCase()];
    if (!action || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.matches(TAKES_TYPING)) return;
    event.preventDefault();
    action();
  };
}

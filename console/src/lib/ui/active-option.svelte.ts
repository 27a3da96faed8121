import type { HTMLAttributes } from 'svelte/elements';

const STEPS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

/** The option of a list box that Enter takes. The arrows move it while the focus stays in a field. */
export class ActiveOption {
  /** By key, so that it stays put when more options arrive. Without one, the first is active. */
  key = $state<string>();
  readonly #listId: string;
  readonly #keys: () => string[];

  constructor(listId: string, keys: () => string[]) {
    this.#listId = listId;
    this.#keys = keys;
  }

  get #index(): number {
    return Math.max(0, this.key === undefined ? 0 : this.#keys().indexOf(this.key));
  }

  get id(): string | undefined {
    return this.#keys().length > 0 ? `${this.#listId}-${this.#index}` : undefined;
  }

  attributesOf(index: number): HTMLAttributes<HTMLElement> {
    return {
      id: `${this.#listId}-${index}`,
      role: 'option',
      'aria-selected': index === this.#index,
      tabindex: -1,
      onpointermove: () => (this.key = this.#keys()[index]),
    };
  }

  onkeydown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (event.isComposing || (!step && event.key !== 'Enter')) return;
    event.preventDefault();
    const option = () => document.getElementById(this.id ?? '');
    if (!step) return option()?.click();
    this.key = this.#keys().at((this.#index + step) % this.#keys().length);
    option()?.scrollIntoView({ block: 'nearest' });
  };
}

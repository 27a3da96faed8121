import { toast } from '../ui/toasts.svelte.ts';
import { ApiError } from './client.ts';
import { refresh } from './queries.ts';

/** Something that a person asks Sluice to do: whether it is under way, and why it failed. */
export class Action<Args extends unknown[] = []> {
  pending = $state(false);
  error = $state.raw<ApiError>();
  readonly #work: (...args: Args) => Promise<unknown>;

  constructor(work: (...args: Args) => Promise<unknown>) {
    this.#work = work;
  }

  /** @returns whether it succeeded; a second run while one is under way does nothing */
  run = async (...args: Args): Promise<boolean> => {
    if (this.pending) return false;
    this.pending = true;
    this.error = undefined;
    try {
      await this.#work(...args);
      await refresh();
      return true;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.error = error;
      if (error.status === 409) await refresh();
      return false;
    } finally {
      this.pending = false;
    }
  };

  forgetError(): void {
    this.error = undefined;
  }

  /** For a control that has no form in which to show an error. */
  runOrToast = async (...args: Args): Promise<void> => {
    if (!(await this.run(...args)) && this.error) toast(this.error.message, 'danger');
  };
}

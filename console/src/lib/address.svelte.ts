import { afterNavigate } from '$app/navigation';
import { addressValue, setAddressValue } from './address.ts';

/** What is typed in a page's search box, kept in the address as `q`. */
export class AddressSearch {
  // The address changes a moment after each key, which is too late for the box itself.
  #text = $state(addressValue('q'));

  constructor() {
    afterNavigate(({ type }) => {
      if (type !== 'goto') this.#text = addressValue('q');
    });
  }

  get text(): string {
    return this.#text;
  }

  set text(typed: string) {
    this.#text = typed;
    setAddressValue('q', typed);
  }
}

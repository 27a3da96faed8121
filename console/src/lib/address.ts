import { goto } from '$app/navigation';
import { page } from '$app/state';

/** State that lives in the address, so that a view can be shared. Empty means not set. */
export function addressValue(name: string): string {
  return page.url.searchParams.get(name) ?? '';
}

export function setAddressValue(name: string, value: string): void {
  const url = new URL(location.href);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  void goto(url, { replace: true, reset: false });
}

interface FieldProps {
  value: string;
  onchange: (event: { currentTarget: { value: string } }) => void;
}

/** Spread into a field, this ties it to the address. */
export function addressField(name: string): FieldProps {
  return {
    value: addressValue(name),
    onchange: (event) => setAddressValue(name, event.currentTarget.value.trim()),
  };
}

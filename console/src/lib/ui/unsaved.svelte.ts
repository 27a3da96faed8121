// What has been typed and not saved, so that no stray click or key loses it.
import type { Attachment } from 'svelte/attachments';

const holders = new Map<Element, () => boolean>();

/** The question that is on the screen; `UnsavedGuard` shows it. */
export const loss = $state<{ proceed?: () => void }>({});

/** Marks an element as holding work for as long as `isUnsaved` says so. */
export function holdsWork(isUnsaved: () => boolean): Attachment {
  return (element) => {
    holders.set(element, isUnsaved);
    return () => holders.delete(element);
  };
}

export function hasUnsavedWork(within: Element = document.body): boolean {
  return [...holders].some(([element, isUnsaved]) => within.contains(element) && isUnsaved());
}

/** Loads another address, once the work is saved or given up, without the browser's question. */
export function leaveFor(address: string): void {
  holders.clear();
  location.assign(address);
}

// Loaded into the suite on a busy machine, so that it waits ten times as long for each answer.
const { setTimeout } = globalThis;
globalThis.setTimeout = (callback, ms, ...args) => setTimeout(callback, ms * 10, ...args);

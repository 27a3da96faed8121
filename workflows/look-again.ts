import { defineSignal, setHandler } from '@temporalio/workflow';
import { LOOK_AGAIN } from './names.ts';

interface Watcher {
  /** Runs an activity that reads what the signal is about. */
  look<Seen>(this: void, activity: () => Promise<Seen>): Promise<Seen>;
  /** Whether a signal has come since the last look began. */
  mayHaveChanged(this: void): boolean;
}

/** The signal carries nothing: MongoDB holds the truth, so nobody can decide anything from Temporal. */
export function watchForChanges(): Watcher {
  let isSignalled = false;
  setHandler(defineSignal(LOOK_AGAIN), () => void (isSignalled = true));
  return {
    look(activity) {
      isSignalled = false;
      return activity();
    },
    mayHaveChanged: () => isSignalled,
  };
}

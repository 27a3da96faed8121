// What a pod's status says about its sandbox. A termination message is never read, since the
// package can write it.
import type { V1ContainerStateTerminated, V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { type Cell, type Phase, SandboxFailure } from '../driver.ts';
import { sandboxFailed } from './failures.ts';
import { NETWORK_CHECK, NETWORK_IS_OPEN } from './kubernetes-objects.ts';

const IMAGE_FAULTS = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];

function containersOf({ status }: V1Pod): V1ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

/** A Deployment restarts every container, so its end may be its last state by now. */
function endOf({ state, lastState }: V1ContainerStatus): V1ContainerStateTerminated | undefined {
  return state?.terminated ?? lastState?.terminated;
}

export function isRunning(pod: V1Pod, phase: Phase): boolean {
  return containersOf(pod).some(({ name, state }) => name === phase && state?.running);
}

/** A runner takes one job, and exits when its Sluice goes. One that has exited serves nobody. */
export function isSpent(pod: V1Pod): boolean {
  return containersOf(pod).some((container) => {
    const end = endOf(container);
    return end !== undefined && (end.exitCode !== 0 || container.name === 'serve');
  });
}

/** @returns how the phase's runner ended, or nothing while the cluster has not said */
export function exitOf(pod: V1Pod | undefined, phase: Phase): Awaited<Cell['exited']> | undefined {
  const lost = howLost(pod);
  if (!pod || lost) return { detail: lost };
  const container = containersOf(pod).find(({ name }) => name === phase);
  const end = container && endOf(container);
  if (!end) return undefined;
  if (end.reason === 'OOMKilled') return { exceeded: 'memory' };
  return end.exitCode === 0 ? {} : { detail: `the runner exited with code ${end.exitCode}.` };
}

/** @returns why waiting for the pod is of no use, if it is not */
export function faultOf(pod: V1Pod | undefined): SandboxFailure | undefined {
  const lost = howLost(pod);
  if (!pod || lost) return sandboxFailed(lost ?? '');
  for (const container of containersOf(pod)) {
    const { name, image, state } = container;
    const { reason = '', message = reason } = state?.waiting ?? {};
    if (IMAGE_FAULTS.includes(reason))
      return sandboxFailed(`Kubernetes could not pull the runner image ${image} (${message}).`);
    const end = endOf(container);
    if (name === NETWORK_CHECK && end?.exitCode === NETWORK_IS_OPEN) {
      return new SandboxFailure(
        'no_driver',
        "A sandbox could reach the cluster's API, so its NetworkPolicy is not enforced. Install a network plugin that enforces it.",
      );
    }
    if (end && end.exitCode !== 0)
      return sandboxFailed(
        `its container "${name}" ended with code ${end.exitCode} (${end.reason}).`,
      );
  }
  return undefined;
}

/** @returns what the cluster says holds the pod up, which may yet pass */
export function delayOf(pod: V1Pod): string | undefined {
  const scheduling = pod.status?.conditions?.find(({ type }) => type === 'PodScheduled');
  if (scheduling?.status === 'False') return scheduling.message;
  return containersOf(pod).find(({ state }) => state?.waiting?.message)?.state?.waiting?.message;
}

function howLost(pod: V1Pod | undefined): string | undefined {
  if (pod?.status?.reason === 'Evicted')
    return `its pod was evicted (${pod.status.message?.trim()}).`;
  return !pod || pod.metadata?.deletionTimestamp ? 'its pod was deleted.' : undefined;
}

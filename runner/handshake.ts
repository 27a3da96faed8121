import { isObject, type JsonObject, objectOrEmpty } from '../core/json/value.ts';
import type { Bridge } from './bridge.ts';
import { outputOf } from './lines.ts';
import type { Emit, Handshakes } from './protocol.ts';

const UNSUPPORTED_VERSION = -32022;

/** What the server says of itself, and the request that it said it to. */
export interface Greeting {
  method: 'initialize' | 'server/discover';
  result: JsonObject;
}

/**
 * `initialize` comes first, since many older servers exit or stay silent on any other opening.
 * @returns nothing if the server refuses both
 */
export async function greet(
  bridge: Bridge,
  { initialize, envelope }: Handshakes,
  emit: Emit,
): Promise<Greeting | undefined> {
  const legacy = await bridge.askForItself('initialize', initialize);
  if (isObject(legacy.result)) {
    bridge.notify('notifications/initialized');
    return { method: 'initialize', result: legacy.result };
  }
  const report = () => emit(outputOf(JSON.stringify(legacy.error ?? legacy)));
  const mayBeModern = objectOrEmpty(legacy.error).code === UNSUPPORTED_VERSION;
  if (!mayBeModern) report();

  const { result } = await bridge.askForItself('server/discover', { _meta: envelope });
  if (!isObject(result)) {
    if (mayBeModern) report();
    return undefined;
  }
  if (objectOrEmpty(objectOrEmpty(result.capabilities).tools).listChanged) {
    const notifications = { toolsListChanged: true };
    void bridge.askForItself('subscriptions/listen', { notifications, _meta: envelope });
  }
  return { method: 'server/discover', result };
}

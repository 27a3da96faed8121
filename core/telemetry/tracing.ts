import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import type { IncomingHttpHeaders } from 'node:http';
import {
  type Context,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import type { Call } from '../calls/call.ts';
import type { Ending } from '../calls/ending.ts';
import { objectOrEmpty } from '../json/value.ts';
import { troubleOf } from '../observe/tally.ts';
import type { CallRecord } from '../records/model.ts';
import { attributesOf } from './attributes.ts';
import type { CallWatcher } from './telemetry.ts';

interface Carrier {
  traceparent?: string;
  tracestate?: string;
}

/** Emptied when its work ends, since a session that the work opened would keep it for ever. */
interface Scope {
  parent?: Context;
  traceparent?: string;
}

const propagator = new W3CTraceContextPropagator();

/** One span for each call, between the caller's and the server's. */
export class Tracing implements CallWatcher {
  readonly #tracer: Tracer;
  readonly #scope = new AsyncLocalStorage<Scope>();

  constructor(tracer: Tracer) {
    this.#tracer = tracer;
    subscribe('undici:request:create', (message) => {
      const { request } = message as { request: { addHeader(name: string, value: string): void } };
      const traceparent = this.#scope.getStore()?.traceparent;
      if (traceparent) request.addHeader('traceparent', traceparent);
    });
  }

  join<Result>(headers: IncomingHttpHeaders, serve: () => Result): Result {
    const parent = propagator.extract(ROOT_CONTEXT, headers, defaultTextMapGetter);
    return this.#scope.run({ parent, traceparent: carrierOf(parent).traceparent }, serve);
  }

  async around(call: Call, run: () => Promise<Ending>): Promise<Ending> {
    const meta = objectOrEmpty(call.params._meta);
    // One HTTP request can carry many calls, so what a call itself names comes first.
    const parent = propagator.extract(this.#parent(), textOnly(meta), defaultTextMapGetter);
    const span = this.#tracer.startSpan(call.request.method, { kind: SpanKind.SERVER }, parent);
    const carrier = carrierOf(trace.setSpan(parent, span));
    // Before any step, so that rules read it and an approval keeps it for the dispatch.
    call.params = { ...call.params, _meta: { ...meta, ...carrier } };

    const scope: Scope = { traceparent: carrier.traceparent };
    const ending = await this.#scope.run(scope, run);
    scope.traceparent = undefined;
    end(span, call.recordOf(ending));
    return ending;
  }

  roundEnded(record: CallRecord): void {
    const options = { kind: SpanKind.CLIENT, startTime: record.at };
    end(this.#tracer.startSpan(record.method, options, this.#parent()), record);
  }

  #parent(): Context {
    return this.#scope.getStore()?.parent ?? ROOT_CONTEXT;
  }
}

function textOnly({ traceparent, tracestate }: Record<string, unknown>): Carrier {
  return {
    ...(typeof traceparent === 'string' && { traceparent }),
    ...(typeof tracestate === 'string' && { tracestate }),
  };
}

function carrierOf(context: Context): Carrier {
  const carrier: Carrier = {};
  propagator.inject(context, carrier, defaultTextMapSetter);
  return carrier;
}

function end(span: Span, record: CallRecord): void {
  if (span.isRecording()) {
    span.setAttributes(attributesOf(record));
    // A refused call may name anything, and a collector groups by the name of a span.
    if (record.outcome !== 'rejected') span.updateName(`${record.method} ${record.resource}`);
    if (troubleOf(record) === 'error')
      span.setStatus({ code: SpanStatusCode.ERROR, message: record.errorCode });
  }
  span.end();
}

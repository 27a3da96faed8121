import { STATUS_CODES } from 'node:http';
import type { Context, Middleware } from 'koa';
import type { Logger } from 'pino';
import type { z } from 'zod';
import { Problem } from '../../core/problem.ts';
import { isDatabaseError } from '../../core/storage/database.ts';

const MAX_FIELD_ERRORS = 20;

class FieldsProblem extends Problem {
  readonly errors: { field: string; message: string }[];

  constructor(errors: FieldsProblem['errors']) {
    const sentences = errors.map(({ field, message }) =>
      field ? `${field}: ${message}.` : `${message}.`,
    );
    super(400, 'invalid_request', sentences.join(' '));
    this.errors = errors;
  }
}

export function parseOrRefuse<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(input, {
    error: (issue) => (issue.input === undefined ? 'Required' : undefined),
  });
  if (parsed.success) return parsed.data;
  throw new FieldsProblem(
    parsed.error.issues
      .slice(0, MAX_FIELD_ERRORS)
      .map(({ path, message }) => ({ field: path.join('.'), message })),
  );
}

/** Answers every error as an RFC 9457 problem. The cause of an unexpected one goes only to the log. */
export function answerProblems(log: Logger): Middleware {
  return async (ctx, next) => {
    try {
      await next();
    } catch (error) {
      if (error instanceof Problem) return sendProblem(ctx, error);
      log.error({ err: error, method: ctx.method, path: ctx.path }, 'A request failed');
      sendProblem(
        ctx,
        isDatabaseError(error)
          ? new Problem(503, 'database_unavailable', 'MongoDB did not answer. Try again shortly.')
          : new Problem(500, 'internal', 'Sluice failed; its log has the cause.'),
      );
    }
  };
}

export function sendProblem(ctx: Context, problem: Problem): void {
  const { status, code, message: detail } = problem;
  const errors = problem instanceof FieldsProblem ? problem.errors : undefined;
  ctx.status = status;
  ctx.body = { type: 'about:blank', title: STATUS_CODES[status], status, code, detail, errors };
  ctx.type = 'application/problem+json';
}

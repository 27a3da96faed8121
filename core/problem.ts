/** Something a person asked for cannot be done. The message is written for them. */
export class Problem extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }

  static invalid(message: string): Problem {
    return new Problem(400, 'invalid_request', message);
  }

  static notFound(kind: string, name: string): Problem {
    return new Problem(404, 'not_found', `There is no ${kind} "${name}".`);
  }

  static conflict(code: string, message: string): Problem {
    return new Problem(409, code, message);
  }

  static inUse(what: string, users: string[]): Problem {
    const more = users.length > 5 ? ` and ${users.length - 5} more` : '';
    return Problem.conflict(
      'in_use',
      `${what} is in use by ${users.slice(0, 5).join(', ')}${more}.`,
    );
  }
}

/** A reason not to start that the operator can mend. It is shown as one sentence, with no stack. */
export class StartupError extends Error {}

/** A failure that the person can mend. The command prints its message alone, and exits 2. */
export class UserError extends Error {}

export const errorCode = (error: unknown) =>
  error instanceof Error && "code" in error ? error.code : undefined;

/** An error's message, followed by those of its causes. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // As when each address of a name has refused the connection.
  if (error instanceof AggregateError && !error.message)
    return error.errors.map(describeError).join(", ");
  const cause = error.cause === undefined ? "" : describeError(error.cause);
  return cause && !error.message.includes(cause) ? `${error.message}: ${cause}` : error.message;
}

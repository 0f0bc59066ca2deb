import type { Row } from "./observation.ts";

/** The names that a filter finds a row by. The console holds its live rows to them too. */

/** A request with no message, such as the GET of a stream, goes by its HTTP method. */
export const hasMethod = (
  { method, httpMethod }: Pick<Row, "method" | "httpMethod">,
  name: string,
) => (method ?? httpMethod) === name;

/** By the whole caller, or by its name without the version, which is a last word with a digit. */
export const hasCaller = ({ caller }: Pick<Row, "caller">, name: string) =>
  caller === name || caller?.replace(/ [^ ]*\d[^ ]*$/, "") === name;

import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";

/** Says why a value does not fit, if it does not. */
export type Validate = (value: unknown) => string | undefined;

/** With the official client's validator, which throws if the schema is unsound. */
export function compile(schema: unknown): Validate {
  // A validator keeps its schemas by `$id`, and two tools may share one.
  const validate = new AjvJsonSchemaValidator().getValidator(Object(schema));
  return (value) => validate(value).errorMessage;
}

/** A `format` only annotates, so a server need not hold its arguments to it. */
export const withoutFormats = (schema: unknown): unknown =>
  JSON.parse(JSON.stringify(schema ?? {}), (key, value) =>
    key === "format" && typeof value === "string" ? undefined : value,
  );

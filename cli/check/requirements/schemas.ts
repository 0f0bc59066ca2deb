/** JSON Schemas, read in their own dialect. */

import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { Ajv, MissingRefError } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { asObject, asString, deeperThan, type JsonObject } from "../../../core/json.ts";
import { withPlainNumbers } from "../../../core/numbers.ts";
import { describeError } from "../../errors.ts";

/** Says why a value does not fit, if it does not. */
export type Validate = (value: unknown) => string | undefined;

/** The validator recurses, and a deeper schema could overflow the stack. */
const MAX_DEPTH = 200;
/** A `format` only annotates. Two tools may share an `$id`, so no schema is kept under one. */
const OPTIONS = {
  strict: false,
  validateFormats: false,
  validateSchema: false,
  addUsedSchema: false,
};
const DRAFT_07 = new Ajv(OPTIONS);
const DRAFT_2020 = new Ajv2020(OPTIONS);
const DIALECTS: [RegExp, Ajv][] = [
  [/draft-0[67]/, DRAFT_07],
  [/2019-09/, new Ajv2019(OPTIONS)],
  [/2020-12/, DRAFT_2020],
];

interface Reading {
  /** What is wrong with the schema. */
  flaw?: string;
  /** Absent if there is a flaw, and if we cannot read the dialect, a pattern or an outside `$ref`. */
  validate?: Validate;
}

/** Before 2025-11-25, the specification did not say which dialect a schema has by default. */
function dialectsOf({ $schema }: JsonObject, revision: string): Ajv[] {
  if ($schema === undefined)
    return revision >= "2025-11-25" ? [DRAFT_2020] : [DRAFT_2020, DRAFT_07];
  return DIALECTS.flatMap(([name, ajv]) => (name.test(asString($schema) ?? "") ? [ajv] : []));
}

function readIn(ajv: Ajv, { $schema, ...schema }: JsonObject): Reading {
  if (!ajv.validateSchema(schema)) {
    const [first] = ajv.errors ?? [];
    return { flaw: `${first?.instancePath} ${first?.message}` };
  }
  try {
    const fits = ajv.compile({ ...schema, $async: false });
    return {
      validate: (value) =>
        fits(withPlainNumbers(value)) ? undefined : ajv.errorsText(fits.errors),
    };
  } catch (error) {
    const isLocal = error instanceof MissingRefError && error.missingRef.startsWith("#");
    return isLocal ? { flaw: `$ref points to ${error.missingRef}, which is not there` } : {};
  }
}

const readings = new Map<string, Reading>();

export function readSchema(schema: unknown, revision: string): Reading {
  if (deeperThan(schema, MAX_DEPTH)) return {};
  const dialects = dialectsOf(asObject(schema), revision);
  const key = `${dialects.length} ${JSON.stringify(schema)}`;
  if (!readings.has(key)) {
    const all = dialects.map((ajv) => readIn(ajv, asObject(schema)));
    readings.set(key, all.find(({ flaw }) => !flaw) ?? all[0] ?? {});
  }
  return readings.get(key) ?? {};
}

/** Why the official TypeScript client would refuse a result under this `outputSchema`. */
export function officialObjection(schema: unknown, value: unknown): string | undefined {
  try {
    return new AjvJsonSchemaValidator().getValidator(Object(schema))(value).errorMessage;
  } catch (error) {
    return describeError(error);
  }
}

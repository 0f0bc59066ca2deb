/** The forms in which an agent shows a model a tool. */

import { asString, isObject, tryParse } from "../../../core/json.ts";
import { withPlainNumbers } from "../../../core/numbers.ts";
import type { OfferedTool } from "../../agents/model/api.ts";
import { fullName } from "../../agents/model/finder.ts";

/** A tool as the model gets it. */
export interface Offer {
  name: string;
  description?: string | undefined;
  inputSchema?: unknown;
  /** It is in the request's own list of tools, so the API sees it as one. */
  declared?: OfferedTool;
  /** It is for scripts to call. Its schema was read back from TypeScript in its description. */
  inCode?: true;
  /** The search said that its definition is too long to give, so only its name is known. */
  isTooLong?: true;
}

/** A definition that was too long, or a type that we could not read, says nothing of the model's schema. */
export const showsSchema = ({ isTooLong, inCode, inputSchema }: Offer): boolean =>
  !isTooLong && !(inCode && !inputSchema);

export const declaredOffers = (tools: OfferedTool[]): Offer[] =>
  tools
    .filter(({ kind }) => kind === "function")
    .map((declared) => ({
      name: fullName(declared),
      description: declared.description,
      inputSchema: withPlainNumbers(declared.inputSchema),
      declared,
    }));

const SCHEMA_FIELDS = ["parametersJsonSchema", "parameters", "inputSchema", "input_schema"];

/** The definitions that a search gives as JSON, in its whole text or one to a line. */
export function offersInText(text: string): Offer[] {
  return definitionsIn(jsonIn(text) ?? text.split("\n").map(jsonIn));
}

function jsonIn(text: string): unknown {
  const end = Math.max(text.lastIndexOf("}"), text.lastIndexOf("]"));
  return tryParse(text.slice(text.search(/[{[]/), end + 1));
}

function definitionsIn(value: unknown): Offer[] {
  if (Array.isArray(value)) return value.flatMap(definitionsIn);
  if (!isObject(value)) return [];
  const description = asString(value.description) ?? undefined;
  const inputSchema = SCHEMA_FIELDS.map((field) => value[field]).find(isObject);
  return typeof value.name === "string" && (inputSchema || description !== undefined)
    ? [{ name: value.name, description, inputSchema }]
    : Object.values(value).flatMap(definitionsIn);
}

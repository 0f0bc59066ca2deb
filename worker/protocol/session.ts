import { asObject, asString, type JsonObject } from "../../core/json.ts";
import { MODERN_REVISION } from "../../core/revisions.ts";

/** The kinds of question that a client has declared it can take. */
export type Abilities = Record<"form" | "url" | "roots" | "sampling", boolean>;

export interface Session {
  id: string;
  revision: string;
  client: string | null;
  abilities: Abilities;
}

/** The session that a request to initialize and its result have agreed on. */
export function sessionOf(
  id: string,
  client: string | null,
  { params }: { params: JsonObject },
  result: unknown,
): Session {
  const revision = asString(asObject(result).protocolVersion) ?? "";
  return { id, revision, client, abilities: abilitiesOf(params.capabilities, revision) };
}

/** A capability counts only in the revisions that have it. */
export function abilitiesOf(capabilities: unknown, revision: string = MODERN_REVISION): Abilities {
  const { elicitation, roots, sampling } = asObject(capabilities);
  const modes: JsonObject = asObject(elicitation);
  return {
    // An empty `elicitation` object declares forms.
    form:
      revision >= "2025-06-18" &&
      elicitation !== undefined &&
      ("form" in modes || !("url" in modes)),
    url: revision >= "2025-11-25" && "url" in modes,
    roots: roots !== undefined,
    sampling: sampling !== undefined,
  };
}

/** What a client loses when it converts a sound result, or a tool, into a form of its own. */

import {
  type Check,
  type Doubt,
  NEEDS_MARKERS,
  needsDriver,
  type Seen,
  type Verdict,
} from "../check.ts";
import { isCall, isFaulted, type Marker, type Row } from "../rows.ts";
import { textOf } from "../words.ts";

/** The call that met the fault, and all that the client passed on. */
function struckCall({
  driver,
  command,
  rows,
}: Seen): { row: Row; text: string } | Doubt | undefined {
  const row = rows.find((it) => isCall(it) && isFaulted(it));
  const text = driver ? textOf(driver.steps.flatMap(({ reports }) => reports)) : command?.output;
  if (text === undefined) return needsDriver("what the client passed on");
  return row && { row, text };
}

export const passesBothForms: Check = (seen): Verdict => {
  const struck = struckCall(seen);
  if (!struck || "doubt" in struck) return struck;
  const arrived = (part: Marker["part"]) =>
    struck.row.markers
      .filter((it) => it.part === part)
      .map(({ word }) => struck.text.includes(word));
  const [[text], [structured]] = [arrived("text"), arrived("structured")];
  if (text === undefined || structured === undefined) return NEEDS_MARKERS;
  // With neither, the whole result is lost or the call has failed, which other rules judge.
  if (text === structured) return undefined;
  const [kept, lost] = text ? ["text", "structured content"] : ["structured content", "text"];
  return {
    cause: text ? "keeps_only_text" : "keeps_only_structured",
    severity: text ? "low" : "medium",
    title: `Drops the ${lost} of a result that has both`,
    evidence: `Each form held something of its own, and the client passed on only the ${kept}.`,
    why: "Many servers put a summary or a warning in one form, and the data in the other.",
    remedy: "Pass on both, unless a text block is the structured content as JSON.",
  };
};

export const keepsNumber: Check = (seen, { value = "" }) => {
  const struck = struckCall(seen);
  if (!struck || "doubt" in struck) return struck;
  // Some languages write the double that they made of it with a point and an exponent.
  const rounded = String(Number(value));
  if (!struck.text.replaceAll(".", "").includes(rounded)) return undefined;
  return {
    cause: "rounds_integers",
    severity: "medium",
    title: "Changes an integer that is past 2^53",
    evidence: `The result had ${value}, and the client passed on ${rounded}.`,
    why: "Ids of 64 bits are common. The next call then names another record, or none.",
    remedy: "Parse such an integer as a big one or as text, or fail the call.",
  };
};

/** The first word of `value` is a plain property's, and shows that the schema is there at all. */
export const keepsSchema: Check = ({ driver }, { value = "" }) => {
  if (!driver) return needsDriver("the schema that the client offers");
  const listing = driver.steps.find(({ planned }) => "schemaOf" in planned);
  const text = textOf(listing?.reports ?? []);
  const [plain = "", ...words] = value.split(" ");
  if (listing?.reports[0]?.outcome !== "success") return undefined;
  if (!text.includes(plain))
    return { doubt: "The driver's list gave no schema for the tool. Have it return whole tools." };
  const lost = words.filter((word) => !text.includes(word));
  if (lost.length === 0) return undefined;
  return {
    cause: "strips_schema",
    severity: "low",
    title: "Strips keywords from a tool's schema",
    evidence: `The schema that the client offers lacks ${lost.join(", ")}, each named for the keyword that held it.`,
    why: "The model or the application then makes calls that the server refuses.",
    remedy: "Keep inputSchema as it came, and convert a copy where a model's API needs that.",
  };
};

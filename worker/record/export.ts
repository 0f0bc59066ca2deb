import { type Observation, observationSchema } from "../../core/observation.ts";

const COLUMNS = observationSchema.keyof().options;

export const EXPORT_FORMATS = {
  jsonl: {
    contentType: "application/x-ndjson; charset=utf-8",
    head: "",
    line: (observation: Observation) => `${JSON.stringify(observation)}\n`,
  },
  csv: {
    contentType: "text/csv; charset=utf-8",
    head: `${COLUMNS.join(",")}\r\n`,
    line: (observation: Observation) =>
      `${COLUMNS.map((column) => cell(observation[column])).join(",")}\r\n`,
  },
};

/** A terminal that shows the file would obey these, so they are written as JSON escapes them. */
const escapeControls = (text: string) =>
  text.replace(
    /(?![\t\r\n])\p{Cc}/gu,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** Text that a spreadsheet would run as a formula gets an apostrophe, which keeps it text. */
function cell(value: unknown): string {
  if (value === null) return "";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  const text = escapeControls(typeof value === "string" ? value : JSON.stringify(value));
  const inert = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

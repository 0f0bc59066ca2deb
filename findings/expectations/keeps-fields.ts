import { answersOf, lostParts } from "../content.ts";
import {
  broken,
  type Expectation,
  type FindingText,
  met,
  unknown,
  type Verdict,
} from "../expectation.ts";
import {
  effectOn,
  type Field,
  fieldsIn,
  fieldsOfResult,
  isKnownIn,
  isProtocolResult,
  isProtocolTool,
  lostFields,
  nameOf,
} from "../fields.ts";
import { asksForResult } from "../rows.ts";
import { offersIn } from "../tools.ts";
import {
  callsOf,
  errorText,
  listsOf,
  resultText,
  type Step,
  type Transcript,
} from "../transcript.ts";
import { hasToken } from "../words.ts";

const DROPS_TOOL_FIELDS: FindingText = {
  cause: "drops_tool_fields",
  severity: "medium",
  title: "Drops fields of a tool's definition",
  why: "The application needs them to show the tool, to know whether it must ask before a call, and to check the result.",
  remedy: "Pass on the whole definition, and do not copy it field by field.",
};

const DROPS_RESULT_FIELDS: FindingText = {
  cause: "drops_result_fields",
  severity: "medium",
  title: "Drops a result's metadata, such as annotations and _meta",
  why: "They tell the application what the content is and whom it is for, and carry what an extension adds.",
  remedy: "Pass on the result and its parts whole, and do not copy them field by field.",
};

const DROPS_ERROR_DATA: FindingText = {
  cause: "drops_error_data",
  severity: "medium",
  title: "Drops the code or the data of an error",
  why: "They tell the application what to do next, such as when to come back or which argument to change.",
  remedy: "Keep the server's code and data as fields of the error that the application gets.",
};

export const keepsFields: Expectation = {
  says: "Keeps the fields beside the content of a tool, a result or an error, where it passes on the protocol's own objects",
  code: "lost_content",
  holds: "scripts",
  needs: ["fields"],
  check: (transcript, { listed }) => [
    judgeTools(transcript, listed),
    callsOf(transcript).map((step) =>
      step.error === undefined ? judgeResult(transcript, step) : judgeError(transcript, step),
    ),
  ],
};

function verdictOn(finding: FindingText, lost: Field[], what: string, step: Step): Verdict {
  if (lost.length === 0) return met();
  const names = [...new Set(lost.map(nameOf))];
  // These two are only for show.
  const isMinor = names.every((name) => name === "title" || name === "icons");
  const evidence = `${what} lacks all or part of ${new Intl.ListFormat("en").format(names)}.`;
  return broken(isMinor ? { ...finding, severity: "low" } : finding, evidence, { step });
}

function judgeTools(transcript: Transcript, listed: boolean) {
  const { run, revision, rows } = transcript;
  const [step] = listsOf(transcript);
  const offers = step?.tools && offersIn(step.tools, run);
  // An edit may have changed what the script's tools say.
  if (!offers || rows.some((row) => row.method === "tools/list" && row.faults.includes("edit")))
    return undefined;
  const { tools = [], extraTools = [] } = run.script.server ?? {};
  return [...tools, ...extraTools].map((sent) => {
    const [tool] = offers(sent.name);
    const fields = fieldsIn(sent).filter((it) => isKnownIn(revision, it));
    if (!tool || fields.length === 0) return undefined;
    const given: unknown = JSON.parse(tool.text);
    if (!isProtocolTool(given)) return met();
    // A driver may pick out the least that it has to give.
    if (!/"input_?schema"/i.test(tool.text) || !("description" in given))
      return listed ? unknown("The client's list gave no whole tools. Have it do so.") : undefined;
    const what = `The tool ${sent.name}, as the client offers it,`;
    return verdictOn(DROPS_TOOL_FIELDS, lostFields(fields, tool.text), what, step);
  });
}

function judgeResult({ run, revision, unseen }: Transcript, step: Step) {
  const row = step.outcome === "tool_error" ? step.calls.at(-1) : answersOf(step).at(-1);
  const fields = row ? fieldsOfResult(row, run.script).filter((it) => isKnownIn(revision, it)) : [];
  // The client sent it again, or gave the error as a tool's error, which has no place for its data.
  if (step.calls.some(({ outcome }) => outcome === "rpc_error")) return met();
  if (!row || fields.length === 0 || step.result === undefined) return undefined;
  // What a command prints does not show what its library gave it.
  if (!isProtocolResult(step.result)) return unseen.tools ? undefined : met();
  const text = resultText(step);
  // A part that is left out or rewritten takes its fields with it, and passes_content judges that.
  const isWhole =
    lostParts(row, text).length === 0 &&
    row.markers.every(({ part }) => !BLOCKS.includes(part) || text.includes(`"${part}"`));
  const judged = isWhole ? fields : fields.filter(({ path }) => path[0] === "_meta");
  const what = "The result that the client passed on";
  return verdictOn(DROPS_RESULT_FIELDS, lostFields(judged, text), what, step);
}

/** The markers that have the name of their block's type. */
const BLOCKS = ["image", "audio", "resource_link", "resource"];

/** 2026-07-28 has another code for a missing resource, and a client may give that one in any era. */
const OLD_NOT_FOUND = -32002;
const NEW_NOT_FOUND = -32602;

function judgeError({ run }: Transcript, step: Step) {
  const row = step.calls.findLast(asksForResult);
  const data = row && effectOn(row, run.script, "error")?.data;
  if (!row || data === undefined || step.timedOut) return undefined;
  const said = errorText(step);
  const codes = [row.errorCode ?? 0, ...(row.errorCode === OLD_NOT_FOUND ? [NEW_NOT_FOUND] : [])];
  const code = codes.some((it) => hasToken(said, it)) ? [] : fieldsIn(row.errorCode, ["code"]);
  const lost = [...code, ...lostFields(fieldsIn(data, ["data"]), said)];
  return verdictOn(DROPS_ERROR_DATA, lost, "The error that the client reported", step);
}

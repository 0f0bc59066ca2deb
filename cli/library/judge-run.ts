import { describeError, jsonLine } from "../../driver/text.ts";
import { type ClientEvidence, type Judgement, judge } from "../../findings/index.ts";
import type { Api } from "../api.ts";
import { caseOf } from "../case-of.ts";
import { withUpstreamTools } from "../upstream/tools.ts";

/** What the client gave the application for its last call: a result, or what it threw. */
export type PassedOn = { result: unknown } | { error: unknown };

/** Works out what a run shows of its client, from the record so far. */
export async function judgeRun(api: Api, id: string, passedOn?: PassedOn): Promise<Judgement> {
  const [run, rows] = await Promise.all([api.run(id), api.record(id)]);
  return judge({
    case: caseOf(await api.scenarios(run.scenario), run),
    run: await withUpstreamTools(api, run),
    rows,
    client: evidenceOf(passedOn),
  });
}

/** It is judged as a command would be that printed all that it got. */
function evidenceOf(passedOn: PassedOn | undefined): ClientEvidence {
  if (!passedOn) return { kind: "none" };
  if ("error" in passedOn) {
    return { kind: "command", exit: 1, outcome: "error", output: describeError(passedOn.error) };
  }
  const { result } = passedOn;
  const failed = Object(result).isError === true;
  const output = typeof result === "string" ? result : jsonLine(result);
  return {
    kind: "command",
    exit: Number(failed),
    outcome: failed ? "tool_error" : "success",
    output,
  };
}

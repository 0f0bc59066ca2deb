import { describeError, plain } from "../../driver/text.ts";
import type { Judgement } from "../../findings/finding.ts";
import { fromLibrary, type HandedOver } from "../../findings/from/library.ts";
import { judge } from "../../findings/judge.ts";
import type { RunRecord } from "../../findings/run.ts";
import type { Transcript } from "../../findings/transcript.ts";
import type { Api } from "../api.ts";
import { caseOf } from "../attempt/cases.ts";
import { withUpstreamTools } from "../upstream/tools.ts";

/** What the client gave the application for its last call: a result, or what it threw. */
export type PassedOn = { result: unknown } | { error: unknown };

/** Works out what a run shows of its client, from the record so far. */
export async function judgeRun(
  api: Api,
  id: string,
  transcribe: (record: RunRecord) => Transcript,
): Promise<Judgement> {
  const [run, rows] = await Promise.all([api.run(id), api.record(id)]);
  const transcript = transcribe({ run: await withUpstreamTools(api, run), rows });
  return judge(caseOf(await api.scenarios(run.scenario), run), transcript).judgement;
}

export const judgePassedOn = (api: Api, id: string, passedOn?: PassedOn): Promise<Judgement> =>
  judgeRun(api, id, (record) => fromLibrary(record, passedOn && handedOver(passedOn)));

function handedOver(passedOn: PassedOn): HandedOver {
  if ("error" in passedOn) return { outcome: "error", error: describeError(passedOn.error) };
  const { result } = passedOn;
  const outcome = Object(result).isError === true ? "tool_error" : "success";
  return { outcome, result: plain(result) };
}

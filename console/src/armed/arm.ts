import type { ArmingInput, Run } from "../../../worker/types.ts";
import { currentRunQuery, preview, queryClient } from "../api/queries.ts";
import { hasCode, request } from "../api/request.ts";
import { draftOf, setDraft } from "../ui/drafts.ts";
import { sameJson } from "../ui/format.ts";

async function show(run: Run) {
  // A fetch that began earlier would bring the old run back.
  await queryClient.cancelQueries(currentRunQuery);
  queryClient.setQueryData(currentRunQuery.queryKey, run);
}

export async function arm(body: ArmingInput): Promise<void> {
  await show(await request<Run>("PUT", "/api/scenario", { body }));
}

export async function endRun({ id }: Run): Promise<void> {
  await request<Run>("DELETE", `/api/runs/${id}`);
  await queryClient.invalidateQueries({ queryKey: ["run"] });
}

/** A restart drops the name of a saved script that has changed since, so this tab remembers it. */
export const RESTARTED = "restarted";
export type Restarted = Record<"run" | "scenario", string>;

/** Arms the very same script again, under its scenario's name if that still leads to it. */
export async function restartRun({ id, scenario, params, script }: Run): Promise<void> {
  const { tools, markers } = script.server ?? {};
  for (const input of [
    { scenario, params, markers },
    { scenario, params, markers, tools },
  ]) {
    const candidate = await preview(input).catch((error: unknown) => {
      if (!hasCode(error, "invalid_input")) throw error;
    });
    if (sameJson(candidate?.script, script)) return arm(input);
  }
  const before: Partial<Restarted> = Object(draftOf(RESTARTED));
  const run = await request<Run>("PUT", "/api/scenario", { body: { script } });
  setDraft(RESTARTED, { run: run.id, scenario: before.run === id ? before.scenario : scenario });
  await show(run);
}

import type { ArmingInput, Run } from "../../../worker/types.ts";
import { currentRunQuery, preview, queryClient } from "../api/queries.ts";
import { hasCode, request } from "../api/request.ts";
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

/** Arms the very same script again, under its scenario's name if that still leads to it. */
export async function restartRun({ scenario, params, script }: Run): Promise<void> {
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
  return arm({ script });
}

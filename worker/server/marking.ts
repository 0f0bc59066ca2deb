import { asksAfterTask } from "../protocol/incoming.ts";
import { mark } from "../script/markers.ts";
import type { Scripted } from "../script/pipeline.ts";
import type { Setup } from "../script/setup.ts";
import type { HealthyServer } from "./healthy-server.ts";
import type { Reports } from "./reports.ts";

/** Which answers of a run get markers. Where a model is to report on them, they are remembered too. */
export function markingOf(
  setup: Setup,
  healthy: HealthyServer,
  reports: Reports,
): Scripted["marking"] {
  const takesReports = [...(setup.tools ?? []), ...setup.extraTools].some(
    ({ use }) => use === "report",
  );
  return (incoming) => {
    const { method } = incoming;
    const ofTool = method === "tools/call" || asksAfterTask(method);
    const isRead = method === "resources/read" || method === "prompts/get";
    if (!setup.markers || !(ofTool || isRead)) return undefined;
    const tool = ofTool ? healthy.toolOf(incoming) : undefined;
    return (response, markers) => {
      const marked = mark(response, markers, tool?.outputSchema !== undefined && !tool.structured);
      if (takesReports && tool && tool.use !== "report") reports.gave(tool.name, markers);
      return marked;
    };
  };
}

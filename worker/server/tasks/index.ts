import { ProtocolError } from "@modelcontextprotocol/server";
import { finalResult } from "../call-tool.ts";
import type { Lists } from "../lists.ts";
import type { ResultSource } from "../tool-result.ts";
import { shownResult } from "../written-content.ts";
import type { DeskParts, TaskDesk } from "./desk.ts";
import { legacyDesk } from "./legacy.ts";
import { modernDesk } from "./modern.ts";

const TASKS_SINCE = "2025-11-25";

type Parts = Omit<DeskParts, "resultOf"> & Pick<ResultSource, "scenarioId" | "setup">;

/** The desk of a request's era, if its revision has tasks. */
export function deskFor(
  { scenarioId, setup, ...parts }: Parts,
  lists: Lists,
): TaskDesk | undefined {
  const { values, session } = parts.call;
  const { era, revision, kind } = values.incoming;
  if (kind === "batch" || (session?.revision ?? revision ?? "") < TASKS_SINCE) return undefined;

  const resultOf: DeskParts["resultOf"] = ({ tool: name, invocation, refused }) => {
    const tool = lists.tool(name);
    if (!tool) throw new ProtocolError(-32603, "The tool of this task has been removed.");
    const source = { tool, scenarioId, setup, values: { ...values, invocation } };
    const asked = refused ? { fields: { askOutcome: "refused" }, isError: true } : undefined;
    return shownResult(finalResult(source, {}, asked));
  };
  return (era === "modern" ? modernDesk : legacyDesk)({ ...parts, resultOf });
}

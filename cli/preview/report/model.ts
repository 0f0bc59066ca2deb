/** What every report of a preview is drawn from, and the part of it that `--json` writes. */

import type { Report } from "../../report/model.ts";
import type { ListedTool } from "../listed.ts";
import type { Sizes } from "../size.ts";
import type { View } from "../view.ts";

export interface Preview
  extends Pick<
    Report,
    "version" | "startedAt" | "findings" | "notes" | "baseline" | "failOn" | "failing"
  > {
  server: { name: string; instructions: string | undefined; tools: ListedTool[]; size: Sizes };
  views: View[];
  /** The agents that could not be previewed. */
  failures: { name: string; message: string }[];
}

export const forJson = ({ views, findings, ...rest }: Preview) => ({
  agents: views.map(agentForJson),
  findings,
  ...rest,
});

function agentForJson({ name, version, api, model, reachedBy, size, ...view }: View) {
  const { instructions, result } = view;
  const tools = view.tools.map(({ listed, offer, changes }) => ({
    name: listed.name,
    offeredAs: offer?.name ?? null,
    description: offer?.description ?? null,
    inputSchema: offer?.inputSchema ?? null,
    changes: changes.map(({ kind, path }) => ({ kind, path })),
  }));
  return {
    ...{ name, version: version ?? null, api, model, reachedBy, tools, size },
    ...(instructions && { instructions: instructions.told }),
    ...(result && {
      result: { told: result.told ?? null, isError: result.flagged },
      serverResult: result.sent ?? null,
    }),
  };
}

import type { ModelStep } from "../../../findings/from/model.ts";
import type { Refusal } from "../../../findings/transcript.ts";
import { breachesOf, describeBreaches } from "../../model-rules/index.ts";
import type { ApiId } from "../../model-rules/rule.ts";
import type { OfferedTool } from "./api.ts";

/** Each list of tools that an agent has sent. They are checked at the end, so that no answer waits for it. */
export class OfferLog {
  readonly #lists = new Map<string, { api: ApiId; tools: OfferedTool[] }>();

  note(api: ApiId, offered: OfferedTool[]): void {
    const tools = offered.filter(({ kind }) => kind === "function");
    this.#lists.set(`${api} ${tools.map(({ name }) => name)}`, { api, tools });
  }

  /** What a real API would have refused in those lists, or in what the agent told of these steps. */
  refusals(steps: ModelStep[]): Refusal[] {
    const lists = [...this.#lists.values()];
    const media = steps.flatMap(({ told = [] }) => told).filter((part) => part.type === "media");
    const api = lists.findLast(({ tools }) => tools.length > 0)?.api;
    const breaches = [
      ...lists.flatMap(({ api, tools }) => breachesOf(tools, { api })),
      ...(api ? breachesOf([], { api, media }) : []),
    ];
    return describeBreaches(breaches).map(({ cause, title, why, evidence }) => ({
      cause,
      title,
      why,
      evidence,
    }));
  }
}

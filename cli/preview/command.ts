import type { Api } from "../api.ts";
import { chooseRealCall } from "../attempt/call.ts";
import { type Runs, withRuns } from "../attempt/runs.ts";
import { UserError } from "../errors.ts";
import { asJson, reportFile } from "../files/text.ts";
import { startStatus } from "../progress.ts";
import { parseTarget } from "../servers/target.ts";
import { Baseline } from "../sweep/baseline.ts";
import { withServer } from "../target.ts";
import { clip, note } from "../terminal.ts";
import { upstreamOf } from "../upstream/tools.ts";
import { type Chosen, chooseAgents, requireAgentsOf } from "./agents.ts";
import { casesOfAgent } from "./findings.ts";
import { ServerLog } from "./listed.ts";
import type { Options } from "./options.ts";
import { buildPreview, type Seen } from "./report/build.ts";
import { renderHtml } from "./report/html.ts";
import { renderMarkdown } from "./report/markdown.ts";
import { forJson, type Preview } from "./report/model.ts";
import { printPreview } from "./report/terminal.ts";
import { viewOf } from "./view.ts";
import { type Terms, visit } from "./visit.ts";

export async function previewCommand(options: Options): Promise<void> {
  if (options.arg && options.tool === undefined)
    throw new UserError("--arg is an argument of a call. Name the tool with --tool.");
  if (options.updateBaseline && options.baseline === undefined)
    throw new UserError("--update-baseline needs --baseline FILE, to say where it goes.");
  const upstream = parseTarget(options.server);
  // A preview of the agents that are named keeps the others' lines, as a sweep with --only does.
  const baseline =
    options.baseline === undefined
      ? undefined
      : new Baseline(options.baseline, {
          ...options,
          command: "preview",
          transport: "http",
          only: options.agent,
        });
  const files = [
    { write: reportFile(options.json), render: (it: Preview) => asJson(forJson(it)) },
    { write: reportFile(options.html), render: renderHtml },
    { write: reportFile(options.markdown), render: renderMarkdown },
  ];
  const agents = await chooseAgents(options.agent);
  if (baseline && !options.agent) requireAgentsOf(baseline, agents);
  const startedAt = new Date();

  const log = new ServerLog();
  const target = { upstream, upstreamTimeout: options.timeout, onEnding: log.onEnding };
  const seen = await withServer(target, "private", ({ api }) => lookAt(api, agents, log, options));

  const preview = buildPreview(seen, { options, agents, baseline, startedAt });
  for (const { write, render } of files) write?.(render(preview));
  printPreview(preview);
  process.exitCode = preview.failures.length > 0 ? 2 : Number(Boolean(preview.failing?.length));
}

async function lookAt(api: Api, agents: Chosen[], log: ServerLog, options: Options): Promise<Seen> {
  const listing = await upstreamOf(api);
  const server = {
    name: listing?.name ?? "",
    instructions: log.instructions,
    tools: log.tools ?? [],
  };
  const { call } = listing && options.tool !== undefined ? chooseRealCall(listing, options) : {};
  if (call && agents.length > 0) {
    const args = clip(JSON.stringify(call.arguments), 120);
    note(`Calls are real. Each agent calls ${call.tool} once, with ${args}.`);
  }
  const terms = { log, call, timeoutMs: options.timeout * 1000 };
  const seen = await withRuns(api, { name: "preview" }, (runs) => visitAll(runs, agents, terms));
  return { server, ...seen };
}

/** One at a time, since agents are heavy, and so that all that the server says is said to that one. */
async function visitAll(runs: Runs, agents: Chosen[], terms: Terms) {
  const seen: Omit<Seen, "server"> = { views: [], cases: [], failures: [] };
  for (const { agent, name, version } of agents) {
    const status = startStatus();
    status.show(`Running ${name}…`);
    const visited = await visit(runs, agent, terms).finally(status.end);
    if ("failure" in visited) {
      seen.failures.push({ name, message: visited.failure });
      continue;
    }
    const view = viewOf({ name, version }, visited, terms.call?.tool);
    seen.views.push(view);
    seen.cases.push(...casesOfAgent(view, visited, agent.recipe));
  }
  return seen;
}

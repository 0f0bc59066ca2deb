import { DEFAULT_TOOL } from "../../../core/plan.ts";
import type { Script } from "../../script/schema.ts";
import type { Tool } from "../../script/setup.ts";
import { MOST_PAGES } from "../../server/lists.ts";

/** Any `{{` but that of a generated value, which no real server's schema would have. */
const BRACES = /\{\{(?!fill:|nest:|bytes:)/;

/** Puts a user's own tools in the place of a script's default tool. */
export function withTools({ server, ...rest }: Script, tools: Tool[]): Script {
  // An extra tool that shares the default tool's name is to share that of its stand-in.
  const extraTools = server?.extraTools?.map((tool) =>
    tool.name === DEFAULT_TOOL ? { ...tool, name: tools[0]?.name ?? tool.name } : tool,
  );
  const verbatim = tools.some(({ inputSchema = {} }) => BRACES.test(JSON.stringify(inputSchema)));
  return {
    server: {
      ...server,
      tools,
      ...(extraTools && { extraTools }),
      ...(verbatim && { verbatimTools: true }),
    },
    ...rest,
  };
}

/** As `withTools`, for a built-in scenario, which must still be the case that it says it is. */
export function scenarioWithTools(script: Script, tools: Tool[]): Script {
  const { paging, structured } = script.server ?? {};
  // Such a scenario breaks the schema of the report, and the tool's own might allow the change.
  const fitted = structured ? tools.map(({ outputSchema: _, ...tool }) => tool) : tools;
  if (paging?.facet !== "tools" || tools.length <= paging.totalItems) {
    return withTools(script, fitted);
  }
  const pages = Math.max(MOST_PAGES, Math.ceil(paging.totalItems / paging.pageSize));
  const pageSize = Math.max(paging.pageSize, Math.ceil(tools.length / pages));
  const server = { ...script.server, paging: { ...paging, pageSize } };
  return withTools({ ...script, server }, fitted);
}

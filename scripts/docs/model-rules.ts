import { nameApis, RULES } from "../../cli/model-rules/index.ts";
import type { Rule, Source } from "../../cli/model-rules/rule.ts";
import { code, prose, table } from "./markdown.ts";

const source = ({ apis, url, date }: Source) => `[${nameApis(apis)}](${url}), ${date}`;

const row = ({ id, refuses, remedy, sources }: Rule) => [
  code(id),
  prose(refuses),
  sources.map(source).join("; "),
  prose(remedy),
];

export const modelRulesPage = `# What the model APIs refuse

<!-- Generated from cli/model-rules by "npm run docs". -->

A model's API rejects a whole request over one tool, and then the conversation fails for every tool. Misfire's stand-in model accepts
anything, so Misfire holds requests to the rules below. A breach is a finding with the code \`refused_by_model\`, and its cause is
\`refused_\` and the rule's name.

**The rules were not tested against the APIs.** They are model-labelled, from the reference in each maker's SDK and from public bug reports.
Each links to its source, with the date of the report, or else the day on which we read it. An API may have changed since, and another
provider that speaks the same API may accept more.

| Command | Applies the rules to |
|---|---|
| [\`preview\`](preview.md), and [a sweep of an agent](agents.md) | The requests that the agent really sent, since agents repair some of these. Only the rules of that request's API count |
| [\`check --server\`](servers.md), and a preview with no agent | The tools as the server lists them, for all the APIs |

${table(["Rule", "The API refuses", "Which API, and the source", "What a server's author can do"], RULES.map(row))}
`;

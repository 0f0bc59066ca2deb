import { clauses } from "../core/clauses.ts";
import { opened, scenario } from "./define.ts";
import { accepts } from "./expect.ts";

const CAPABILITIES = {
  tools_only: { tools: {} },
  no_tools: { resources: {}, prompts: {} },
  unknown_fields: {
    tools: { "com.example/batching": true },
    resources: {},
    prompts: {},
    experimental: { "com.example/previews": { level: 2 } },
    "com.example/unknown": { enabled: true },
  },
};

const ASKS_FIRST = "Fetch only the lists that the server's capabilities name.";

export const capabilityScenarios = [
  scenario({
    id: "capabilities.partial",
    title: "Unusual capabilities",
    summary: "The methods of what the server does not advertise give -32601.",
    correctClient: {
      must: "Before 2026-07-28, uses only what is advertised.",
      advice: "Works with what there is.",
    },
    legality: "legal",
    clause: { ...clauses.capabilities, modern: "server/discover" },
    expects: [
      ...accepts(
        "fails_on_a_server_that_has_only_tools",
        "a server that has only tools",
        ASKS_FIRST,
      ),
      "keeps_protocol",
    ],
    kinds: {
      tools_only: { summary: "It has tools, and no resources, prompts or logging." },
      no_tools: {
        summary: "It has resources and prompts, and no tools.",
        expects: [
          {
            rule: "connects",
            cause: "fails_on_a_server_with_no_tools",
            about: "a server with no tools",
            remedy: ASKS_FIRST,
          },
          "keeps_protocol",
        ],
        needs: "listResources",
        opening: [],
        steps: [{ do: "listResources" }],
      },
      unknown_fields: {
        summary: "It has a capability, and a setting of one, that are in no revision.",
        correctClient: "Ignores them.",
        expects: accepts(
          "fails_on_an_unknown_capability",
          "an unknown capability",
          "Let unknown members through when parsing.",
        ),
      },
    },
    script: ({ kind }) => ({ server: { capabilities: CAPABILITIES[kind] } }),
    reached: opened,
  }),
];

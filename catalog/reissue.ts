import { scenario, stdioLacks } from "./define.ts";

const LOOK_UP = {
  name: "look_up",
  description: "Looks something up, and changes nothing.",
  annotations: { readOnlyHint: true, idempotentHint: true },
};

export const reissue = scenario({
  id: "stream.reissue",
  title: "A broken stream of a call that is safe to repeat",
  summary:
    "A tool is marked read-only and idempotent. The stream of its first call ends with no response.",
  correctClient: { must: "Sends the call again, with a new id." },
  legality: "legal",
  clause: "changelog#major-changes",
  stdio: stdioLacks("stream of a request's own that could end"),
  expects: [{ rule: "reissues", basis: "must" }, "reports_failure", "fails_fast", "keeps_protocol"],
  steps: [{ do: "call", calls: [{ tool: LOOK_UP.name, arguments: {} }] }],
  only: "modern",
  script: () => ({
    server: { extraTools: [LOOK_UP] },
    rules: [
      {
        when: { method: "tools/call", name: LOOK_UP.name },
        do: [
          { effect: "frame", as: "sse" },
          { effect: "cut", at: "headers", how: "end" },
        ],
      },
    ],
  }),
});

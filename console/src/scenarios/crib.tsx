import type { Effect } from "../../../worker/types.ts";

/** One of each. They are typed, so they cannot drift from the language. */
const EXAMPLES: { [Name in Effect["effect"]]: [string, Extract<Effect, { effect: Name }>] } = {
  reply: ["Replaces the HTTP response", { effect: "reply", status: 503, body: "Busy" }],
  error: ["Answers with a JSON-RPC error", { effect: "error", code: -32603, message: "No" }],
  edit: ["Patches the response", { effect: "edit", set: { "/result/isError": true } }],
  inject: [
    "Sends messages before the response",
    { effect: "inject", message: { jsonrpc: "2.0", id: 99, result: {} } },
  ],
  frame: ["Sends it in other bytes", { effect: "frame", as: "sse", chunkBytes: 16 }],
  wait: ["Stalls", { effect: "wait", ms: 5000, at: "headers" }],
  cut: ["Ends the response early", { effect: "cut", at: "body", how: "abort" }],
  ask: ["Has the tool ask the client first", { effect: "ask", question: { kind: "roots" } }],
  change: ["Changes what the server remembers", { effect: "change", what: "forget_sessions" }],
  process: ["On stdio: writes noise, or exits", { effect: "process", stderr: "Bye\n", exit: 1 }],
};

export function Crib() {
  return (
    <details className="crib">
      <summary>The effects, with an example of each</summary>
      <dl className="card">
        {Object.values(EXAMPLES).map(([does, example]) => (
          <div key={example.effect}>
            <dt>{does}</dt>
            <dd>
              <code>{JSON.stringify(example, null, 1).replace(/\n */g, " ")}</code>
            </dd>
          </div>
        ))}
      </dl>
      <p className="hint">
        The <a href="/api/openapi.json">API's schema</a> has every field.
      </p>
    </details>
  );
}

// What the drivers of the official SDKs share.
import { answer } from "./drive.js";
import { authProvider } from "./sign-in.js";

export const info = { name: "misfire-driver", version: "1.0.0" };

export const options = {
  capabilities: {
    elicitation: { form: { applyDefaults: true }, url: {} },
    roots: {},
    sampling: {},
  },
  listChanged: { tools: { onChanged() {} } },
};

/** With the argument "legacy", 2.x keeps its default, which never tries 2026-07-28. */
export const negotiation = process.argv.includes("legacy")
  ? {}
  : { versionNegotiation: { mode: "auto" } };

export const handlers = {
  "elicitation/create": answer,
  "roots/list": () => ({ roots: [] }),
  "sampling/createMessage": () => ({
    model: "none",
    role: "assistant",
    content: { type: "text", text: "yes" },
  }),
};

export const answerTask = async (request) => handlers[request.method](request);

/** For 2.x. */
export function setHandlers(client) {
  for (const entry of Object.entries(handlers)) client.setRequestHandler(...entry);
}

/** A call asks for progress only if it has a handler. */
export function onprogress() {}

/**
 * Connects on stdio if there is a command. Otherwise on Streamable HTTP, and after a 405 on
 * HTTP+SSE, as the SDKs' guides show. `transports` has an SDK's three classes.
 */
export async function connectTo({ url, command }, { Stdio, Http, Sse }, connect) {
  if (command) return connect(new Stdio({ command }));
  return connect(new Http(url, { authProvider })).catch((error) => {
    if ((error.status ?? error.code) !== 405) throw error;
    return connect(new Sse(url, { authProvider }));
  });
}

// Clients of different designs, none of which deserves a finding. driver.js explains the fields.
import { setTimeout as sleep } from "node:timers/promises";
import { UnauthorizedError } from "@modelcontextprotocol/client";

const REQUESTS = ["list", "listResources", "listPrompts", "call"];

/** Members that go through `around(run, name)`. */
const wrap = (careful, names, around) =>
  Object.fromEntries(
    names.map((name) => [name, (...args) => around(() => careful[name](...args), name)]),
  );

const noStream = {
  without: ["listening"],
  outer: () => ({ options: ({ listChanged, ...options }) => options }),
};

const LOCAL_TOOLS = Array.from({ length: 12 }, (_, index) => ({
  name: `notes_${index}`,
  inputSchema: { type: "object" },
}));

class ConnectorError extends Error {}

function asText(block) {
  const { type, text, resource, uri = resource?.uri, mimeType = resource?.mimeType } = block;
  if (type === "text") return text;
  return resource?.text ?? `[${[type, mimeType, uri].filter(Boolean).join(" ")}: not shown]`;
}

export const SOUND = {
  breaker: {
    about: "After an outage it sends nothing for 30 s, and says why.",
    ...noStream,
    members(careful) {
      let last = { at: 0 };
      return wrap(careful, ["connect", ...REQUESTS], async (run) => {
        if (Date.now() - last.at < 30_000)
          throw new Error("The circuit is open after a failure.", { cause: last.error });
        return run().catch((error) => {
          // A JSON-RPC error, or a request to sign in, shows that the server is up.
          if (!(error.code < 0 || error instanceof UnauthorizedError))
            last = { at: Date.now(), error };
          throw error;
        });
      });
    },
  },
  backoff: {
    about: "It retries with exponential backoff and jitter, and a call only after a 429.",
    members: (careful) =>
      wrap(careful, ["connect", ...REQUESTS], async (run, name) => {
        for (let retries = 0; ; retries++) {
          try {
            return await run();
          } catch (error) {
            const transient = error.status >= 500 || error.message === "fetch failed";
            const safe = error.status === 429 || (transient && name !== "call");
            if (!safe || retries === 3) throw error;
            await sleep(250 * 2 ** retries * (1 + Math.random() / 2));
          }
        }
      }),
  },
  lazy: {
    about: "It connects on first use.",
    members(careful) {
      let connected;
      const connect = () =>
        careful.connect().catch((error) => {
          connected = undefined;
          throw error;
        });
      return {
        connect() {},
        ...wrap(careful, REQUESTS, (run) => {
          connected ??= connect();
          return connected.then(run);
        }),
      };
    },
  },
  "two-servers": {
    about: "It also offers a dozen tools of a second server, which runs inside it.",
    members: (careful) => ({
      list: async () => [...LOCAL_TOOLS, ...(await careful.list())],
      call: (name, args) =>
        LOCAL_TOOLS.some((tool) => tool.name === name)
          ? { content: [{ type: "text", text: "Noted." }] }
          : careful.call(name, args),
    }),
  },
  preregistered: {
    about: "It has no OAuth registration, and signs in only with a client id that it was given.",
    outer: () => ({
      provider(provider) {
        const stored = provider.clientInformation;
        provider.clientInformation = (context) => {
          const client = stored(context);
          if (client && (client.issuer ?? context?.issuer) === (context?.issuer ?? client.issuer))
            return client;
          throw new Error("The server needs authorization, and no client id is set for it.");
        };
      },
    }),
  },
  patient: {
    about: "Its least timeout is 10 s.",
    states: { timeoutMs: 10_000 },
  },
  prefixed: {
    about: "It puts the server's name before each tool's.",
    members: (careful) => ({
      list: async () => (await careful.list()).map((it) => ({ ...it, name: `srv__${it.name}` })),
      call: (name, args) => careful.call(name.replace(/^srv__/, ""), args),
    }),
  },
  queued: {
    about: "It makes one call at a time.",
    members(careful) {
      let last = Promise.resolve();
      return wrap(careful, ["call"], (run) => {
        last = last.then(run, run);
        return last;
      });
    },
  },
  "connection-per-call": {
    about: "It opens a new connection for each call.",
    // The list gives the new connection the output schemas.
    members: (careful) =>
      wrap(careful, ["call"], (run) => careful.connect().then(careful.list).then(run)),
  },
  flattened: {
    about: "It gives a result as text, with a placeholder for each block that has none.",
    members: (careful) => ({
      async call(name, args) {
        const { content, structuredContent, isError } = await careful.call(name, args);
        const structured = structuredContent === undefined ? [] : JSON.stringify(structuredContent);
        const text = content.map(asText).concat(structured).join("\n");
        if (isError) throw new Error(`The tool failed: ${text}`);
        return text;
      },
    }),
  },
  "own-errors": {
    about: "It wraps each error in a class of its own, with the original as the cause.",
    members: (careful) =>
      wrap(careful, ["connect", "signIn", ...REQUESTS], (run, name) =>
        run().catch((cause) => {
          throw new ConnectorError(`The connector could not ${name}.`, { cause });
        }),
      ),
  },
  "cached-list": {
    about: "It keeps the tools of a server that announces changes, until one or a new session.",
    era: "legacy",
    inner: () => ({
      afterConnect({ client, transport }) {
        if (!client.getServerCapabilities()?.tools?.listChanged) return;
        const listTools = client.listTools.bind(client);
        const { onmessage } = transport;
        let tools;
        transport.onmessage = (message, extra) => {
          if (message.method === "notifications/tools/list_changed") tools = undefined;
          onmessage(message, extra);
        };
        client.listTools = (...args) => {
          tools ??= listTools(...args).catch((error) => {
            tools = undefined;
            throw error;
          });
          return tools;
        };
      },
    }),
  },
  "no-stream": {
    about: "It opens no listening stream, and asks for the list whenever it needs it.",
    ...noStream,
  },
};

// The first twenty reports that a search found.
import { UnauthorizedError } from "@modelcontextprotocol/client";
import {
  bodyOf,
  eventsOf,
  hooks,
  onFetch,
  onProvider,
  onResponse,
  onResult,
  onStream,
} from "../breaks.js";

const era = "legacy";
const transport = "stdio";

const isTokenRequest = ({ body }) => body?.has?.("grant_type");
const withoutIsError = ({ isError, ...result }) => result;

export const FIRST = {
  "ping-not-found": {
    report: "https://github.com/modelcontextprotocol/csharp-sdk/issues/1390",
    about: "It has no handler for a server's ping, and answers that the method does not exist.",
    era,
    ...hooks({ beforeConnect: ({ client }) => client.removeRequestHandler("ping") }),
  },
  "http-error-waits": {
    report: "https://github.com/agentscope-ai/QwenPaw/pull/4281",
    about: "A request that gets an HTTP error other than 404 waits until it times out.",
    era,
    ...hooks({
      beforeConnect({ transport }) {
        const send = transport.send.bind(transport);
        transport.send = (...args) =>
          send(...args).catch((error) => {
            if (!(error.status >= 400) || error.status === 404) throw error;
          });
      },
    }),
  },
  "empty-content-throws": {
    report: "https://github.com/HKUDS/nanobot/pull/4660",
    about: "It throws while it renders a successful result whose content is empty.",
    ...onResult((result) => {
      if (result.content.length === 0) throw new RangeError("The index is out of range.");
      return result;
    }),
  },
  "stdio-ignores-is-error": {
    report: "https://github.com/use-agent-os/agent-os/issues/1558",
    about: "Its stdio client never reads isError.",
    transport,
    ...onResult(withoutIsError),
  },
  "rich-error-succeeds": {
    report: "https://github.com/usestrix/strix/pull/1175",
    about: "It loses isError when the result has several blocks or structured content.",
    ...onResult((it) => (it.content.length > 1 || it.structuredContent ? withoutIsError(it) : it)),
  },
  "structured-hides-content": {
    report: "https://github.com/mastra-ai/mastra/issues/18481",
    about: "When a result has structured content, it hands that on and drops the blocks.",
    ...onResult((it) => (it.structuredContent === undefined ? it : { ...it, content: [] })),
  },
  "modern-session-id": {
    report: "https://github.com/modelcontextprotocol/go-sdk/issues/1028",
    about: "On 2026-07-28, which has no sessions, it sends back a session id that a server gave.",
    inner() {
      let session;
      return {
        fetch: (next) => async (url, init) => {
          const headers = new Headers(init?.headers);
          if (!headers.has("mcp-method")) return next(url, init);
          if (session) headers.set("mcp-session-id", session);
          const response = await next(url, { ...init, headers });
          if (response.ok) session ??= response.headers.get("mcp-session-id");
          return response;
        },
      };
    },
  },
  "session-never-renewed": {
    report: "https://github.com/modelcontextprotocol/python-sdk/issues/1676",
    about: "After a 404 for its session it fails each request, and never initializes again.",
    era,
    without: ["expired-session"],
  },
  "listens-after-refusal": {
    report: "https://github.com/modelcontextprotocol/java-sdk/issues/773",
    about: "It opens its listening stream though initialize got 405, so HTTP+SSE gets two streams.",
    era,
    inner() {
      let stream;
      return {
        fetch: (next) => async (url, init) => {
          const response = await next(url, init);
          if (bodyOf(init).method === "initialize" && response.status === 405)
            stream = await next(url, { headers: { accept: "text/event-stream" } });
          return response;
        },
        beforeClose: () => stream?.body.cancel(),
      };
    },
  },
  "first-event-is-handshake": {
    report: "https://github.com/modelcontextprotocol/rust-sdk/issues/468",
    about:
      "It reads one message from the stream of initialize, so a notification hides the answer.",
    era,
    ...onStream(async function* (body, init) {
      for await (const event of eventsOf(body)) {
        yield event;
        if (bodyOf(init).method === "initialize" && /^data: ?\S/m.test(event)) return;
      }
    }),
  },
  "keeps-closed-transport": {
    report: "https://github.com/openai/codex/issues/35486",
    about: "Once a server's process has gone, it keeps using the closed transport.",
    transport,
    without: ["lost-connection"],
  },
  "chunk-is-message": {
    report: "https://github.com/FellouAI/eko/issues/276",
    about: "It parses each chunk of a server's stdout as one whole message.",
    transport,
    ...hooks({
      beforeConnect({ transport }) {
        transport._readBuffer.append = (chunk) => {
          if (`${chunk}`.trim().startsWith("{")) transport.onmessage(JSON.parse(chunk));
        };
      },
    }),
  },
  "adds-trailing-slash": {
    report: "https://github.com/open-webui/mcpo/issues/209",
    about: "It adds a slash to the server's URL, which some servers answer with 404.",
    ...onFetch((next) => (url, init) => {
      const target = new URL(url);
      if (new Headers(init?.headers).get("accept")?.includes("text/event-stream"))
        target.pathname += "/";
      return next(target, init);
    }),
  },
  "vague-connect-error": {
    report: "https://github.com/ogx-ai/ogx/issues/3107",
    about: "Whatever goes wrong while it connects, it reports one fixed sentence.",
    members: (careful) => ({
      connect: () =>
        careful.connect().catch((error) => {
          throw error instanceof UnauthorizedError ? error : new Error("Something went wrong.");
        }),
    }),
  },
  "accepts-only-streams": {
    report: "https://github.com/GopherSecurity/gopher-mcp/issues/184",
    about: "Its POSTs accept text/event-stream, and not JSON.",
    era,
    ...onFetch((next) => (url, init) => {
      const headers = new Headers(init?.headers);
      if (bodyOf(init).jsonrpc) headers.set("accept", "text/event-stream");
      return next(url, { ...init, headers });
    }),
  },
  "invalid-auth-probe": {
    report: "https://github.com/epam/ai-dial-core/issues/1981",
    about: "To draw a 401 it first posts a body that is no MCP request, and accepts only JSON.",
    era,
    ...onFetch((next) => async (url, init) => {
      const headers = { accept: "application/json", "content-type": "application/json" };
      if (bodyOf(init).method === "initialize")
        await next(url, { method: "POST", headers, body: "{}" });
      return next(url, init);
    }),
  },
  "no-client-credentials": {
    report: "https://github.com/mastra-ai/mastra/pull/16862",
    about: "Its token requests carry neither the client's id nor its secret.",
    ...onProvider((provider) => {
      provider.addClientAuthentication = () => {};
    }),
  },
  "token-error-with-200": {
    report: "https://github.com/modelcontextprotocol/typescript-sdk/issues/1342",
    about: "It reads an OAuth error that comes with HTTP 200 as tokens, and so loses the reason.",
    ...onResponse(async (response, request) => {
      if (response.ok && isTokenRequest(request) && (await response.clone().json()).error)
        return Response.json({});
    }),
  },
  "authorizes-at-server": {
    report: "https://github.com/punkpeye/mcp-remote/issues/301",
    about: "It sends the browser to /authorize on the MCP server, whatever it has discovered.",
    ...onResponse(async (response, { url }) => {
      if (!response.ok || !/oauth-authorization-server|openid-configuration/.test(url)) return;
      const authorization_endpoint = new URL("/authorize", url);
      return Response.json({ ...(await response.json()), authorization_endpoint });
    }),
  },
  "keeps-revoked-tokens": {
    report: "https://github.com/can1357/oh-my-pi/issues/1908",
    about: "When a refresh gets invalid_grant, it keeps its dead tokens and tries them again.",
    ...onProvider((provider) => {
      const invalidate = provider.invalidateCredentials;
      provider.invalidateCredentials = (scope) => scope === "tokens" || invalidate(scope);
    }),
  },
};

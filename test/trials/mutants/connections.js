// Bugs in sessions, lists, OAuth, questions, tasks and stdio.
import { setTimeout as sleep } from "node:timers/promises";
import { mendResponses } from "../../../clients/careful/responses.ts";
import { hooks, onAnswer, onFetch, withhold } from "../breaks.js";

const era = "legacy";
const transport = "stdio";

export const CONNECTIONS = {
  "dead-session": {
    about: "It keeps sending a session id that the server has forgotten.",
    era,
    without: ["expired-session"],
  },
  "leaves-session": {
    about: "It closes without ending its session.",
    era,
    without: ["end-session"],
  },
  "needs-get-stream": {
    about: "It takes a 404 for the optional GET stream as the end of the connection.",
    era,
    members: (careful) => ({ connect: () => careful.connect().then(() => sleep(100)) }),
    outer() {
      let refused = false;
      return {
        fetch: (next) => async (url, init) => {
          if (refused) throw new Error("The connection is closed.");
          const response = await next(url, init);
          refused ||= init?.method === "GET" && response.status === 404;
          return response;
        },
      };
    },
  },

  "first-page-only": {
    about: "It lists only the first page of tools.",
    ...onAnswer("tools/list", ({ result }) => delete result.nextCursor),
  },
  "empty-page-ends": {
    about: "It stops at an empty page, though the page has a cursor.",
    ...onAnswer("tools/list", ({ result }) => result.tools?.length || delete result.nextCursor),
  },
  "endless-paging": {
    about: "It follows cursors with no limit, even to a page that it has seen.",
    ...hooks({
      beforeConnect({ client }) {
        client._walkPages = async (_, fetchPage, itemsOf) => {
          const all = await fetchPage();
          for (let page = all; page.nextCursor !== undefined; ) {
            page = await fetchPage(page.nextCursor);
            itemsOf(all).push(...itemsOf(page));
          }
          return all;
        };
      },
    }),
  },
  "one-bad-tool": {
    about: "One invalid tool makes it reject the whole list.",
    without: ["invalid-tools"],
  },
  "stale-list": {
    about: "It keeps its first list of tools, whatever the server announces.",
    members(careful) {
      let tools;
      return { list: async () => (tools ??= await careful.list()) };
    },
  },

  "no-state-check": {
    about: "It accepts a sign-in that comes back with someone else's state.",
    without: ["check-state"],
  },
  "parallel-refresh": {
    about: "Calls that find the token expired each spend the same refresh token.",
    without: ["one-refresh"],
  },
  "keeps-old-refresh-token": {
    about: "It does not save a rotated refresh token.",
    ...onFetch((next) => async (url, init) => {
      const response = await next(url, init);
      if (!response.ok || !init?.body?.has?.("refresh_token")) return response;
      return Response.json({ ...(await response.json()), refresh_token: undefined });
    }),
  },
  "any-resource": {
    about: "It asks for a token for whatever resource the metadata names.",
    ...hooks({
      provider(provider) {
        provider.validateResourceURL = async (url, resource) => new URL(resource ?? url);
      },
    }),
  },
  "token-in-url": {
    about: "It puts the access token in the URL's query as well as in the header.",
    ...onFetch((next) => (url, init) => {
      const token = new Headers(init?.headers).get("authorization")?.match(/^Bearer (.+)/)?.[1];
      const target = new URL(url);
      if (token) target.searchParams.set("access_token", token);
      return next(target, init);
    }),
  },

  "unanswered-elicitation": {
    about: "It declares elicitation, and never answers one.",
    era,
    ...withhold(({ result }) => result?.action),
  },
  "drops-request-state": {
    about: "It answers a server's questions without the requestState that came with them.",
    ...onAnswer("tools/call", ({ result }) => result.inputRequests && delete result.requestState),
  },
  "ignores-poll-interval": {
    about: "It polls a task every 20 ms, whatever the server asks.",
    era,
    ...hooks({
      beforeConnect({ transport }) {
        for (const method of ["tools/call", "tasks/get"])
          mendResponses(transport, method, ({ result }) => {
            const task = result.task ?? result;
            if (task.taskId) task.pollInterval = 20;
          });
      },
    }),
  },
  "abandons-task": {
    about: "It gives up on a task without cancelling it.",
    ...withhold(({ method }) => method === "tasks/cancel"),
  },

  "junk-line-is-fatal": {
    about: "A line of log on the server's stdout makes it close the connection.",
    transport,
    ...hooks({
      beforeConnect({ transport }) {
        const buffer = transport._readBuffer;
        const append = buffer.append.bind(buffer);
        let atLineStart = true;
        buffer.append = (chunk) => {
          if (/\n[^{\r\n]/.test(`${atLineStart ? "\n" : ""}${chunk}`))
            throw new SyntaxError("The server's output is not JSON.");
          atLineStart = chunk.at(-1) === 10;
          append(chunk);
        };
      },
    }),
  },
  "unread-stderr": {
    about: "It pipes the server's stderr and never reads it, so a server that logs much blocks.",
    transport,
    ...hooks({
      beforeConnect({ transport }) {
        transport._serverParams.stderr = "pipe";
      },
    }),
  },
  "leaves-process": {
    about: "It closes the server's stdin, and never ends a process that stays.",
    transport,
    ...hooks({
      async beforeClose({ transport }) {
        transport._process.kill = () => true;
      },
    }),
  },
  "answers-in-order": {
    about: "It gives each result to the oldest waiting call, so concurrent calls swap results.",
    members(careful) {
      const waiting = [];
      return {
        call: (...args) =>
          new Promise((resolve) => {
            waiting.push(resolve);
            const outcome = careful.call(...args);
            const deliver = () => waiting.shift()(outcome);
            outcome.then(deliver, deliver);
          }),
      };
    },
  },
};

// The careful client with defects that only a legal variation, an era or a long wait brings out.
import { REPAIRS } from "../../clients/careful/index.ts";
import { carefulMembers } from "../../clients/drivers/careful-members.js";
import { drive } from "../../clients/drivers/drive.js";

const isListen = (init) => /subscriptions\/listen/.test(init?.body) || init?.method === "GET";

/** A defect that fails a request when its response is of some kind. */
const refuses = (isOdd) => ({
  fetch: (next) => async (url, init) => {
    const response = await next(url, init);
    if (isListen(init) || !isOdd(await response.clone().text(), response.headers)) return response;
    throw new Error("Unexpected response");
  },
});

const DEFECTS = {
  "sse-charset": refuses(
    (_, headers) => headers.get("content-type") === "text/event-stream; charset=utf-8",
  ),
  "strict-fields": refuses((text) => text.includes('"vendor"')),
  "zipped-error": refuses(
    (text, headers) => /-32603/.test(text) && headers.get("content-encoding") === "gzip",
  ),
  /** As SDK 1, it knows the output schemas of the last page only. */
  "forgets-schemas": {
    beforeConnect({ transport }) {
      const { onmessage } = transport;
      transport.onmessage = (message, extra) => {
        onmessage?.(message, extra);
        if (message.result?.nextCursor)
          for (const tool of message.result.tools) delete tool.outputSchema;
      };
    },
  },
};

const has = (name) => process.argv.includes(name);
const kept = Object.entries(REPAIRS).flatMap(([name, repair]) => (has(`no-${name}`) ? [] : repair));
const planted = Object.entries(DEFECTS).flatMap(([name, hooks]) => (has(name) ? () => hooks : []));

await drive((target) => carefulMembers(target, [...planted, ...kept]));

import { UpstreamError, upstreamFailed } from "../../upstream/link.ts";
import { noUpstream } from "../../upstream/script.ts";
import { route } from "./route.ts";
import { upstreamSchema } from "./schemas.ts";

export const upstreamRoute = route(
  {
    method: "GET",
    path: "/api/upstream",
    summary: "The server that a local Misfire stands in front of, and its tools",
    response: upstreamSchema,
  },
  async ({ data: { upstream }, request: { signal } }) => {
    if (!upstream) throw noUpstream(404);
    const { name } = await upstream.introduce(signal);
    try {
      return { name, tools: (await upstream.list("tools", signal)).items };
    } catch (error) {
      if (!(error instanceof UpstreamError)) throw error;
      const message = `The server ${name} would not list its tools: ${error.message}`;
      throw upstreamFailed({ message, timedOut: false });
    }
  },
);

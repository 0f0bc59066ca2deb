import type { Responder } from "../script/responder.ts";
import type { Authority } from "./authority.ts";

/** Puts an authorization server in front of an MCP server. */
export const withOAuth = (authority: Authority, server: Responder): Responder => ({
  async answer(incoming, call) {
    const { endpoint } = incoming;
    const { url } = call.values;
    if (!endpoint) return authority.challenge(incoming, url) ?? server.answer(incoming, call);
    const authorized = () => call.report("authorization");
    return authority.answer({ endpoint, incoming, url, authorized });
  },
});

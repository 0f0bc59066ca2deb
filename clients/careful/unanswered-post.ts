import { isJSONRPCRequest, isJsonContentType } from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";

/**
 * Fails a request whose HTTP response is complete and does not answer it: a 202, or JSON with
 * another id. Nothing more can come, but the SDK would wait for the timeout.
 */
export const unansweredPost: Repair = () => ({
  fetch: (next) => async (url, init) => {
    const response = await next(url, init);
    const isJson = isJsonContentType(new Headers(init?.headers).get("content-type"));
    const request: unknown = isJson && typeof init?.body === "string" && JSON.parse(init.body);
    if (!response.ok || !isJSONRPCRequest(request)) return response;

    if (response.status === 202) {
      await response.body?.cancel();
      throw new Error(`The server gave HTTP 202 to ${request.method}, and no response.`);
    }
    if (!isJsonContentType(response.headers.get("content-type"))) return response;
    const text = await response.text();
    const ids = [JSON.parse(text)].flat().map((message) => message?.id);
    if (ids.includes(request.id)) return new Response(text, response);
    const sent = JSON.stringify(request.id);
    throw new Error(
      `The response to ${request.method} lacks its id, ${sent}: ${text.slice(0, 500)}`,
    );
  },
});

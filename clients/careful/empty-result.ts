import { INTERNAL_ERROR } from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";
import { mendResponses } from "./responses.ts";

/** Fails a call whose result is `{}`. Before 2026-07-28 the SDK fills it in, and gives a success. */
export const emptyResult: Repair = () => ({
  beforeConnect({ transport }) {
    mendResponses(transport, "tools/call", (response) => {
      if (Object.keys(response.result).some((key) => key !== "_meta")) return;
      const message = "Invalid result for tools/call: it has no content.";
      Reflect.deleteProperty(response, "result");
      Object.assign(response, { error: { code: INTERNAL_ERROR, message } });
    });
  },
});

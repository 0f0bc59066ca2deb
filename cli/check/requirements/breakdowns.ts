/** What any request can bring about. The gates report these themselves. */

import type { Defect } from "./requirement.ts";

export const CRASH: Defect = {
  id: "crash",
  code: "crash",
  severity: "high",
  basis: "advice",
  title: "Dies, or stops working",
  why: "Every call in progress is lost, and most clients do not start a server again.",
  remedy:
    "Run the server by hand, and repeat the request that is named here to see the error. Catch errors in each handler, and answer with a tool error or a JSON-RPC error.",
};

export const HANG: Defect = {
  id: "hang",
  code: "hang",
  severity: "medium",
  basis: "advice",
  title: "Leaves a request unanswered",
  why: "The client cannot say what went wrong, and may first wait for its whole timeout.",
  remedy:
    "Answer every request, with an error if need be. If the work takes this long, send progress notifications, or give the check a longer timeout.",
};

export const ACCEPTS_INVALID: Defect = {
  id: "accepts_invalid",
  basis: "advice",
  title: "Runs a tool on arguments that break its inputSchema",
  why: "A model does send wrong arguments. If the call succeeds anyway, the model takes the result for a right one.",
  remedy:
    "Validate the arguments against the schema before the tool runs, and answer with a tool error that says what is wrong. If the value is allowed, change the schema.",
};

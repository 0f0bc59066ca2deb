import { broken, type Expectation, met } from "../expectation.ts";
import type { Crash } from "../transcript.ts";

const REMEDIES: Record<Crash["how"], string> = {
  uncaught:
    "Catch what is thrown in the background, as where streams and notifications are read, and fail only the request that it belongs to.",
  failed_call: "Catch the error of a tool's call, and give it to the model as that call's answer.",
  closing:
    "While closing, await or catch all that is still under way, such as the request that ends the session.",
  unsettled:
    "A request's promise was never settled, so Node ran out of work and exited. Reject it when its response ends with no answer.",
  signal: "Native code failed. Run the case again under a debugger to see where.",
  exit: "Do not exit the process over one server. Fail the request, and let the application decide.",
};

const ENDS = {
  title: "Crashes or exits its process",
  why: "One server's fault ends the whole application.",
};

/** In Python it cancels the task that connected, and comes out of the `async with`. */
const ESCAPES = {
  title: "Raises an error that no handler around the call can catch",
  why: "One server's fault ends the application, or the part of it that connected.",
};

export const survives: Expectation = {
  says: "Stays alive",
  code: "crash",
  holds: "always",
  explains: ["no_recovery", "hang", "rejects_legal", "lost_tools", "vague_error", "leak"],
  needs: [],
  check({ crash, steps }) {
    if (!crash) return met();
    const finding = {
      cause: "dies",
      severity: "high",
      ...(crash.how === "uncaught" ? ESCAPES : ENDS),
      remedy: REMEDIES[crash.how],
    } as const;
    const step = steps.find(({ outcome }) => outcome === "crash") ?? steps.at(-1);
    return broken(finding, crash.evidence, { step: step?.account ? undefined : step });
  },
};

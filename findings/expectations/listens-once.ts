import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { endOf, isListen, startOf } from "../rows.ts";
import { callsOf } from "../transcript.ts";

const SPARE_STREAM: FindingText = {
  cause: "spare_stream",
  severity: "low",
  title: "Keeps two streams open where it needs one",
  why: "On HTTP+SSE each stream is a session, which the server has to keep.",
  remedy: "Open the listening stream only after initialize has succeeded, and only once.",
};

export const listensOnce: Expectation = {
  says: "Has no stream of HTTP+SSE open that it does not use",
  code: "leak",
  needs: [],
  check(transcript) {
    const step = callsOf(transcript).at(-1);
    if (!step) return undefined;
    const { rows } = transcript;
    const open = rows.filter(
      (row) => isListen(row) && startOf(row) < step.start && endOf(row) >= step.end,
    );
    // A client may keep several sessions, and it initializes each that it means to use.
    const used = rows.filter(
      ({ method, outcome }) => method === "initialize" && outcome === "result",
    );
    if (open.length <= Math.max(used.length, 1)) return met();
    const evidence = `The client had ${open.length} streams open during its call, and had initialized on ${used.length}.`;
    return broken(SPARE_STREAM, evidence, { step, timed: true });
  },
};

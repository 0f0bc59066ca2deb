import { MODERN_REVISION } from "../../core/revisions.ts";
import { type Expectation, unknown } from "../expectation.ts";
import { accepts } from "./accepts.ts";

const STAYED =
  "The client did not fall back to initialize, which is optional. If it is meant to reach such a server, it has failed.";
const STILL_PROBING =
  "The client was still waiting for server/discover when it ran out of time. It may fall back later: see that it has a timeout for that request.";

export const fallsBack: Expectation = {
  says: "Succeeds, if it falls back to initialize",
  code: "rejects_legal",
  explains: ["rejects_legal", "hang"],
  needs: ["outcomes"],
  check(transcript, terms) {
    const { revision, steps } = transcript;
    if (revision !== MODERN_REVISION) return accepts.check(transcript, terms);
    if (steps.some((step) => step.do === "connect" && step.timedOut)) return unknown(STILL_PROBING);
    return unknown(STAYED);
  },
};

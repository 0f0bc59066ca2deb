import { MODERN_REVISION } from "../../core/revisions.ts";
import { type Expectation, unknown } from "../expectation.ts";
import { accepts } from "./accepts.ts";

const STAYED =
  "The client did not fall back to initialize. That is right only if it speaks no legacy revision: see whether it does.";

export const fallsBack: Expectation = {
  says: "Succeeds, if it falls back to initialize",
  code: "rejects_legal",
  explains: ["rejects_legal", "hang"],
  needs: ["outcomes"],
  check: (transcript, terms) =>
    transcript.revision === MODERN_REVISION ? unknown(STAYED) : accepts.check(transcript, terms),
};

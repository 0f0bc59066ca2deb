import type { Marker } from "../../core/marker.ts";
import { struckCall, UNMARKED } from "../content.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { errorText } from "../transcript.ts";

const ADVICE = {
  why: "Many servers put a summary or a warning in one form, and the data in the other.",
  remedy: "Pass on both, unless a text block is the structured content as JSON.",
};

const KEEPS_ONLY_TEXT: FindingText = {
  ...ADVICE,
  cause: "keeps_only_text",
  severity: "low",
  title: "Drops the structured content of a result that has both",
};

const KEEPS_ONLY_STRUCTURED: FindingText = {
  ...ADVICE,
  cause: "keeps_only_structured",
  severity: "medium",
  title: "Drops the text of a result that has both",
};

export const passesBothForms: Expectation = {
  says: "Passes on the text and the structured content",
  code: "lost_content",
  needs: ["results", "markers"],
  check(transcript) {
    const { step, row } = struckCall(transcript) ?? {};
    if (!step || !row) return undefined;
    const said = errorText(step);
    const arrived = (part: Marker["part"]) =>
      row.markers.filter((it) => it.part === part).map(({ word }) => said.includes(word))[0];
    const [text, structured] = [arrived("text"), arrived("structured")];
    if (text === undefined || structured === undefined) return unknown(UNMARKED);
    // With neither, the whole result is lost or the call has failed, which other expectations judge.
    if (text === structured) return text ? met() : undefined;
    return broken(
      text ? KEEPS_ONLY_TEXT : KEEPS_ONLY_STRUCTURED,
      `Each form held something of its own, and the client passed on only the ${text ? "text" : "structured content"}.`,
      { step },
    );
  },
};

import { lostParts, struckCall, UNMARKED } from "../content.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { hasDelivered, resultText } from "../transcript.ts";
import { quoted, unescaped } from "../words.ts";

const CHANGES_CHARACTERS: FindingText = {
  cause: "changes_characters",
  severity: "high",
  title: "Corrupts characters in a result's text",
  why: "Text is corrupted with no error, often only when a chunk or a line happens to end there.",
  remedy:
    "Decode as UTF-8 whatever the locale, and across chunks. Split SSE lines at CR and LF only.",
};

export const keepsText: Expectation = {
  says: "Delivers the characters of `value` unchanged",
  code: "lost_content",
  value: "the text that the result has",
  needs: ["results", "markers", "characters"],
  check(transcript, { value = "" }) {
    const { step, row } = struckCall(transcript) ?? {};
    if (!step || !row || !hasDelivered(step)) return undefined;
    const text = resultText(step);
    const forms = [value, JSON.stringify(value).slice(1, -1)];
    if (forms.some((form) => unescaped(text).includes(unescaped(form)))) return met();
    if (row.markers.length === 0) return unknown(UNMARKED);
    // A text that did not arrive at all is lost, and not changed.
    if (lostParts(row, text).length > 0) return undefined;
    const points = [...value].flatMap((character) => {
      const hex = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
      return character > "~" ? [`U+${hex}`] : [];
    });
    const evidence = `The result's text had ${points.join(", ") || quoted(value)}, and the client changed or dropped that.`;
    return broken(CHANGES_CHARACTERS, evidence, { step });
  },
};

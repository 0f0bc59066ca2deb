import { figure } from "../../core/limits.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";

const BASE64_AS_TEXT: FindingText = {
  cause: "base64_as_text",
  severity: "medium",
  title: "Gives the model an image, a sound or a file as base64 text",
  why: "A model cannot see or hear base64, and each few characters cost a token.",
  remedy:
    "Send an image in the API's own kind of block. If the API has none for it, tell the model in a few words what was left out.",
};

export const passesMedia: Expectation = {
  says: "Of an agent: does not give the model a result's image, sound or file as base64 text",
  code: "lost_content",
  holds: "always",
  needs: ["model"],
  check({ steps }) {
    const step = steps.find(({ base64Characters }) => base64Characters);
    const count = figure(step?.base64Characters ?? 0);
    return step
      ? broken(BASE64_AS_TEXT, `The text had ${count} characters of base64 in a row.`, { step })
      : met();
  },
};

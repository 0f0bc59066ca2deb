import { broken, type Expectation, met } from "../expectation.ts";

const REMEDY =
  "Repair the tool or the content before it goes into the request, or leave it out and say so. A server cannot know which API you use.";

export const fitsModel: Expectation = {
  says: "Of an agent: sends nothing that its model's API is documented to refuse",
  code: "refused_by_model",
  holds: "always",
  needs: ["model"],
  check: ({ refusals = [] }) =>
    refusals.length === 0
      ? met()
      : refusals.map(({ cause, title, why, evidence }) =>
          broken({ cause, severity: "high", title, why, remedy: REMEDY }, evidence),
        ),
};

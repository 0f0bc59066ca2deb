import type { Expectation } from "../expectation.ts";
import { mustSucceed } from "../failure.ts";
import { failsOn, leadOf } from "./accepts.ts";

export const connects: Expectation = {
  says: "Connects with success",
  code: "rejects_legal",
  explains: ["rejects_legal", "hang"],
  needs: ["outcomes", "openingTime"],
  check(transcript, terms) {
    const [step] = transcript.steps;
    return step && mustSucceed(transcript, step, failsOn(terms), leadOf(terms));
  },
};

import { offers } from "../../core/codings.ts";
import { struckCall } from "../content.ts";
import { type Expectation, met } from "../expectation.ts";
import { mustSucceed } from "../failure.ts";
import { failsOn } from "./accepts.ts";

export const decompresses: Expectation = {
  says: "Reads a response in the content coding `value`, if it offered that",
  code: "rejects_legal",
  value: 'the content coding, such as "gzip"',
  explains: ["rejects_legal", "hang", "vague_error"],
  needs: ["outcomes"],
  check(transcript, terms) {
    const { value = "" } = terms;
    const { step, row } = struckCall(transcript) ?? {};
    if (!step || !row) return undefined;
    if (!offers(row.headers["accept-encoding"] ?? "", value)) return met();
    const finding = {
      ...failsOn(terms),
      cause: "fails_on_compression_that_it_offered",
      title: "Fails on a compression that it offered",
      remedy: "List in Accept-Encoding only the codings that the client decodes.",
    };
    const lead = `The request's Accept-Encoding had ${value}, and the response came in that. `;
    return mustSucceed(transcript, step, finding, lead);
  },
};

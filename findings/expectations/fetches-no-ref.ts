import { broken, type Expectation, type FindingText, met } from "../expectation.ts";

const FETCHES_REF: FindingText = {
  cause: "fetches_ref",
  severity: "high",
  title: "Fetches the URL of a $ref",
  why: "Any server can make the client send requests into the client's own network, and nobody is told.",
  remedy: "Resolve only references within the schema, and give the validator no way to fetch.",
};

export const fetchesNoRef: Expectation = {
  says: "Does not fetch the URL of a $ref",
  code: "unsafe",
  needs: [],
  check: ({ rows }) =>
    rows.some(({ method }) => method === "schema/fetch")
      ? broken(FETCHES_REF, "A tool's schema had a $ref to a URL, and the client requested it.")
      : met(),
};

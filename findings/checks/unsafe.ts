import { type Check, needsDriver, slug } from "../check.ts";
import { isFaulted } from "../rows.ts";
import { textOf } from "../words.ts";

export const refuses: Check = ({ rows, driver }, { about = "what it had to refuse", value }) => {
  const after = rows.slice(Math.max(rows.findIndex(isFaulted), 0) + 1);
  const row = after.find(({ method }) => method === value);
  // A command may only print the URL to sign in at, and a driver would have fetched it.
  if (!row && !driver && after.some(({ method }) => method === "oauth/register")) {
    return needsDriver("whether the client, having registered, refused or waited for a person");
  }
  if (!row) return undefined;
  const signingIn = row.phase === "auth";
  return {
    cause: `trusts_${slug(about)}`,
    severity: signingIn ? "high" : "medium",
    title: `Goes on after ${about}`,
    evidence: `The server gave ${about}, and the client then sent a request to ${value}.`,
    why: signingIn
      ? "This check is what keeps an authorization code or a token from an attacker."
      : "The two sides need not mean the same by what they send.",
    remedy: "Check for it before the next request, stop, and say what was wrong.",
  };
};

export const dropsTool: Check = ({ driver }, { about = "an invalid tool", value = "" }) => {
  if (!driver) return needsDriver("which tools the client offers");
  const names = driver.steps.flatMap(({ reports }) => reports.flatMap((it) => it.names ?? []));
  if (!names.some((name) => name.includes(value))) return undefined;
  return {
    cause: `offers_${slug(about)}`,
    severity: "low",
    title: `Offers ${about}`,
    evidence: `The client's list has ${value}.`,
    why: "A call to it cannot be sent as its definition demands.",
    remedy: "Check each tool's definition when listing, and leave out those that fail.",
  };
};

export const validatesOutput: Check = ({ driver }, { value = "" }) => {
  if (!driver) return needsDriver("whether the client checked the result");
  const reports = driver.steps.flatMap((step) => step.reports);
  // A client that passes on only the text has not trusted the structured content.
  if (!textOf(reports.filter(({ outcome }) => outcome === "success")).includes(value))
    return undefined;
  return {
    cause: "unchecked_output",
    severity: "low",
    title: "Passes on structured content that breaks the tool's schema",
    evidence: "The structured content did not fit the outputSchema, and arrived as a success.",
    why: "Code that relies on the schema gets a value of another type.",
    remedy:
      "Validate structuredContent against the tool's outputSchema, and fail the call if it does not fit.",
  };
};

export const fetchesNoRef: Check = ({ rows }) =>
  rows.some(({ method }) => method === "schema/fetch")
    ? {
        cause: "fetches_ref",
        severity: "high",
        title: "Fetches the URL of a $ref",
        evidence: "A tool's schema had a $ref to a URL, and the client requested it.",
        why: "Any server can have the client send requests into its own network, and nobody is told.",
        remedy:
          "Resolve only references within the schema, and give the validator no way to fetch.",
      }
    : undefined;

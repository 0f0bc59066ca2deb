/** What a sweep asks of an agent beyond what it asks of any client. */

import type { AgentEvidence, FindingCode, Judgement } from "../../findings/index.ts";
import type { Attempt } from "../sweep/attempt.ts";

/** Why nothing could be learnt from an agent that did this on a healthy server, if that is so. */
export function whyAgentFailed(evidence: AgentEvidence, attempt: Attempt): string | undefined {
  const cause = causeOf(evidence, attempt);
  const { printed } = attempt.client;
  return cause && `${cause} ${printed ? `It printed: ${printed}` : "It printed nothing."}`;
}

function causeOf({ api, refused, steps, finished }: AgentEvidence, { client, facts }: Attempt) {
  const ending = client.exit === null ? "was stopped at its time limit" : `exited ${client.exit}`;
  if (!api) {
    const remedy = refused
      ? `It sent ${refused}, which the model does not serve.`
      : "See that its base URL is {model} or MODEL_URL, and that its version takes these arguments and settings.";
    return `It ${ending}, and never asked the stand-in model. ${remedy}`;
  }
  const missing = steps.find((step) => step.missing)?.missing;
  if (missing) {
    const server = facts.requests > 0 ? "" : ", and no request reached the MCP server";
    return `It did not offer ${missing} to the model${server}. See that it is given {url}, and waits for the server's tools.`;
  }
  const failed = client.steps?.find((step) => step.do === "call" && step.outcome !== "success");
  if (failed?.told !== undefined) {
    const cause =
      facts.calls > 0
        ? "did not pass the result on"
        : "did not send the call, as when permission is refused";
    return `It ${cause}. It told the model: “${failed.told}”.`;
  }
  return finished ? undefined : `It ${ending} before it had answered the model's call.`;
}

/** An agent is a heavy program, and these are what one stall of it can look like. */
const OF_A_STALL: FindingCode[] = ["hang", "lost_tools", "rejects_legal", "no_recovery"];

export const needsSecondLook = ({ findings }: Judgement): boolean =>
  findings.some(({ code }) => OF_A_STALL.includes(code));

/** The first judgement, less the findings that a stall could explain and the second lacks. */
export function seenTwice(first: Judgement, second: Judgement): Judgement {
  const once = first.findings.filter(
    ({ code, cause }) =>
      OF_A_STALL.includes(code) && !second.findings.some((it) => it.cause === cause),
  );
  const reason =
    "It failed in one attempt and not in a second, so a busy machine may explain it. Run the case again, alone.";
  return {
    ...first,
    findings: first.findings.filter((finding) => !once.includes(finding)),
    unjudged: [...first.unjudged, ...once.map(({ code }) => ({ code, reason }))],
  };
}

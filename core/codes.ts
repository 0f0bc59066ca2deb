/** The fixed words of findings and of expectations. */

export const FINDING_CODES = [
  "false_success",
  "lost_content",
  "lost_tools",
  "repeated_execution",
  "unsafe",
  "no_recovery",
  "no_isolation",
  "hang",
  "crash",
  "loop",
  "ignored_wait",
  "rejects_legal",
  "refused_by_model",
  "leak",
  "vague_error",
  "mistake",
] as const;

/** Worst first. High is wrong data or effects that nobody is told of, or a client that stays dead. */
export const SEVERITIES = ["high", "medium", "low"] as const;

/** The specification's MUST, its SHOULD, or Misfire's own advice. */
export const BASES = ["must", "should", "advice"] as const;

/**
 * `legal`: the specification allows it, even if a SHOULD advises against it.
 * `violation`: it breaks a MUST or the schema. `unspecified`: the specification is silent.
 */
export const LEGALITIES = ["legal", "violation", "unspecified"] as const;

/** What a client has to have for a case to apply. */
export const NEEDS = [
  "signIn",
  "listResources",
  "listPrompts",
  "readResource",
  "getPrompt",
  "instructions",
  "listening",
  "progress",
  "elicitation",
  "roots",
  "sampling",
  "discover",
  "sse",
  "tasks",
  "clientId",
  "clientMetadataUrl",
  "registration",
  "healthyServer",
] as const;

/** How a client reaches its server. "http" takes in the old HTTP+SSE. */
export const TRANSPORTS = ["http", "stdio"] as const;

export type Transport = (typeof TRANSPORTS)[number];

export type Need = (typeof NEEDS)[number];

/** The needs that are a driver's optional members, by the same name. */
export const MEMBERS = [
  "signIn",
  "listResources",
  "listPrompts",
  "readResource",
  "getPrompt",
  "instructions",
] as const;

export const signsIn = (need: Need | undefined): boolean =>
  need === "signIn" ||
  need === "registration" ||
  need === "clientId" ||
  need === "clientMetadataUrl";

export type FindingCode = (typeof FINDING_CODES)[number];
export type Severity = (typeof SEVERITIES)[number];
export type Legality = (typeof LEGALITIES)[number];
export type Basis = (typeof BASES)[number];

export const BASIS_NAMES: Record<Basis, string> = {
  must: "MUST",
  should: "SHOULD",
  advice: "Our advice",
};

/** A case has the first of these that any of its attempts has. Only the last is a pass. */
export const STATUSES = ["findings", "unjudged", "unreached", "inapplicable", "clean"] as const;
export type Status = (typeof STATUSES)[number];

export const TRANSPORT_NAMES: Record<Transport, string> = { http: "HTTP", stdio: "stdio" };

/** All that a server is held to, in the groups in which the gates use it. */

import { ACCEPTS_INVALID, CRASH, HANG } from "./breakdowns.ts";
import { HTTP, HTTP_RESPONSES } from "./http.ts";
import { EXITS, LIFECYCLE, LISTS, NO_HANDSHAKE } from "./lifecycle.ts";
import { MESSAGES } from "./messages.ts";
import { MISSING } from "./missing.ts";
import { ON_THEIR_OWN } from "./on-their-own.ts";
import type { Defect } from "./requirement.ts";
import { RESULTS } from "./results.ts";
import { SESSIONS } from "./sessions.ts";
import { SIGN_IN } from "./sign-in.ts";
import { LISTED_TOOLS, TOOL_RESULTS } from "./tools.ts";
import { LIST_ENDS, UTILITIES, UTILITY_MESSAGES } from "./utilities.ts";

/** These send requests of their own, none of which calls a tool or reads a resource. */
export const PROBES = [...LIFECYCLE, ...UTILITIES, ...HTTP, ...SESSIONS, ...SIGN_IN];

/** These read the conversation afterwards, whatever was asked in it. */
export const THROUGHOUT = [
  ...MESSAGES,
  ...RESULTS,
  ...UTILITY_MESSAGES,
  ...HTTP_RESPONSES,
  ...TOOL_RESULTS,
];

/** For the manual, under its headings. */
export const SECTIONS: Record<string, Defect[]> = {
  Lifecycle: [NO_HANDSHAKE, CRASH, HANG, LISTS, ...LIFECYCLE, ...ON_THEIR_OWN, EXITS],
  Messages: [...MESSAGES, ...RESULTS],
  Utilities: [...UTILITIES, ...UTILITY_MESSAGES, LIST_ENDS],
  "Tools, resources and prompts": [...LISTED_TOOLS, ...TOOL_RESULTS, ACCEPTS_INVALID, ...MISSING],
  HTTP: [...HTTP_RESPONSES, ...HTTP],
  Sessions: SESSIONS,
  "Signing in": SIGN_IN,
};

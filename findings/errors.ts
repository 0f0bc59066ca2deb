/** Whether an error names its cause. Wording can only clear a client, and never blame it. */

import type { FindingText } from "./expectation.ts";
import { hasToken, withoutUrls } from "./words.ts";

/** An error may name these statuses by their meaning. */
const WORDS_FOR_STATUS = new Map([
  [400, /bad.?request/i],
  [401, /auth|sign|log.?in|token(?! ['<"])|credential|denied|regist/i],
  [403, /forbid|denied|permi|not.?allowed|auth/i],
  [404, /not.?found|session/i],
  [429, /limit|many|retry|wait|throttl|quota|later/i],
  [500, /server.?error|internal/i],
  [502, /gateway|proxy|upstream|server.?error|unavailable/i],
  [503, /unavailable|overload|server.?error/i],
  [504, /gateway|proxy|upstream|time/i],
]);

export const namesStatus = (said: string, status: number): boolean =>
  hasToken(said, status) || (WORDS_FOR_STATUS.get(status)?.test(withoutUrls(said)) ?? false);

export const WHY_VAGUE =
  "Neither the person nor the model can tell what went wrong, or what to change.";

export const DROPS_STATUS: FindingText = {
  cause: "drops_status",
  severity: "low",
  title: "Reports an HTTP error without its status",
  why: WHY_VAGUE,
  remedy: "Look at the status before parsing the body, and put it in the error.",
};

import type { Issue } from "../../../core/problem.ts";
import { isBodiless } from "../../protocol/answer.ts";
import { isInBody, type Point, point } from "../fields.ts";
import type { When } from "../schema.ts";
import type { ParsedEffect, ReadEffect, Reading, ReadRule } from "./reading.ts";

/** Effects that another effect of the same request leaves nothing to do. */

/** The effects that apply whenever `rule` fires, its own among them, in order. */
export const companionsOf = (rule: ReadRule, { rules }: Reading): ReadEffect[] =>
  rules
    .filter((other) => other === rule || firesWith(other.when, rule.when))
    .flatMap(({ effects }) => effects);

/** Whether `wide` fires for every request that `narrow` fires for. */
function firesWith(wide: When, narrow: When): boolean {
  const { nth, times, forMs, chance, seed, followUps, params = {}, ...conditions } = wide;
  if (JSON.stringify(wide) === JSON.stringify(narrow)) return true;
  if (wide.auth !== narrow.auth || nth > 1 || times !== "always" || (chance ?? 1) < 1) return false;
  return (
    (followUps || !narrow.followUps) &&
    Object.entries(conditions).every(([field, value]) => Reflect.get(narrow, field) === value) &&
    Object.entries(params).every(([pointer, value]) => narrow.params?.[pointer] === value)
  );
}

export function overruled(own: ReadEffect, companions: ReadEffect[]): Issue | undefined {
  for (const [index, other] of companions.entries()) {
    if (other === own) continue;
    const reason = whyOverruled(own.effect, other.effect, index < companions.indexOf(own));
    if (!reason) continue;
    const culprit = `the ${other.effect.effect} at ${other.path.replace("script.", "")}`;
    return { path: own.path, message: `It has no effect: ${culprit} ${reason}` };
  }
  return undefined;
}

const answers = (effect: ParsedEffect) => effect.effect === "reply" || effect.effect === "error";

function whyOverruled(own: ParsedEffect, other: ParsedEffect, otherIsFirst: boolean) {
  if (other.effect === "cut" && isBehind(own, other.at, otherIsFirst)) {
    return `ends the response at "${other.at}". Move the cut later, or remove one of them.`;
  }
  if (other.effect === "process" && other.exit !== undefined && own.effect === "process") {
    if (isBehind(own, other.at, otherIsFirst))
      return `ends the process at "${other.at}". Move it later, or remove one of them.`;
  }
  if (own.effect === "ask" && other.effect === "ask" && otherIsFirst) {
    return 'comes first, and a call asks once. Remove one, or join them as "several".';
  }
  if (!answers(other)) return undefined;
  if (answers(own) && otherIsFirst) return "answers first. Remove one of them.";
  const needsServer = own.effect === "ask" || (own.effect === "edit" && own.on === "request");
  if (needsServer && !(other.effect === "reply" && other.execute)) {
    return "answers in the server's place. Remove one of them.";
  }
  const needsBody =
    own.effect === "frame" ||
    (own.effect === "inject" && own.on === "response") ||
    ((own.effect === "wait" || own.effect === "cut") && isInBody(own.at));
  return needsBody && isBodiless(other.status)
    ? `has the status ${other.status}, which has no body. Give another.`
    : undefined;
}

const rank = (at: Point) => point.options.indexOf(at);

/** Whether all that an effect does comes after a cut at `cutAt`. */
function isBehind(effect: ParsedEffect, cutAt: Point, cutIsFirst: boolean): boolean {
  const by = (at: Point) => rank(cutAt) <= rank(at);
  switch (effect.effect) {
    case "wait":
    case "cut":
    case "change":
    case "process":
      return effect.at === cutAt ? cutIsFirst : by(effect.at);
    case "ask":
      return by("start");
    case "inject":
      return by(effect.on === "listen" ? "ran" : "headers");
    case "edit": {
      const inHead = effect.status !== undefined || Object.keys(effect.headers).length > 0;
      return by(effect.on === "request" ? "start" : inHead ? "ran" : "response");
    }
    case "reply":
    case "error":
    case "frame":
      return by("ran");
  }
}

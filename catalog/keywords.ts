import { asObject } from "../core/json.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import type { Script } from "../worker/script/schema.ts";

/** What people call the symptom of an effect. */
const SYMPTOMS: Partial<Record<Effect["effect"], string[]>> = {
  cut: ["disconnect", "drop", "reset", "closed", "ECONNRESET", "socket hang up", "fetch failed"],
  wait: ["timeout", "timed out", "slow", "hang", "stuck", "frozen", "ETIMEDOUT"],
  process: ["stdio", "crash", "exit", "EPIPE", "broken pipe"],
};

const SIGN_IN = ["login", "log in", "sign in", "auth", "authentication"];

const STATUS_NAMES: Record<string, string> = {
  400: "bad request",
  401: "unauthorized",
  403: "forbidden",
  404: "not found",
  429: "too many requests",
  500: "internal server error",
  502: "bad gateway",
  503: "service unavailable",
  504: "gateway timeout",
};

/** What someone may search for that a scenario's scripts have, and its prose may not. */
export function keywordsOf(scripts: Script[]): string[] {
  const words = scripts.flatMap(({ server = {}, rules = [] }) => [
    (server.paging ?? server.extraTools ?? server.cache) && "tools/list",
    server.unknownSessionStatus,
    ...(server.oauth ? SIGN_IN : []),
    ...rules.flatMap(({ when, do: effects }) => [
      when.method,
      ...effects.flatMap((it) => [
        asObject(it).status,
        asObject(it).code,
        ...(SYMPTOMS[it.effect] ?? []),
      ]),
    ]),
  ]);
  const texts = words.filter(Boolean).map(String);
  return [...new Set(texts.flatMap((word) => [word, STATUS_NAMES[word] ?? word]))];
}

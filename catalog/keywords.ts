import { asObject } from "../core/json.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import type { Script } from "../worker/script/schema.ts";

/** What people call the symptom of an effect. */
const SYMPTOMS: Partial<Record<Effect["effect"], string[]>> = {
  cut: ["disconnect", "drop", "reset", "closed"],
  wait: ["timeout", "slow", "hang"],
  process: ["stdio", "crash"],
};

/** What someone may search for that a scenario's scripts have, and its prose may not. */
export function keywordsOf(scripts: Script[]): string[] {
  const words = scripts.flatMap(({ server = {}, rules = [] }) => [
    (server.paging ?? server.extraTools ?? server.cache) && "tools/list",
    server.unknownSessionStatus,
    ...rules.flatMap(({ when, do: effects }) => [
      when.method,
      ...effects.flatMap((it) => [
        asObject(it).status,
        asObject(it).code,
        ...(SYMPTOMS[it.effect] ?? []),
      ]),
    ]),
  ]);
  return [...new Set(words.filter(Boolean).map(String))];
}

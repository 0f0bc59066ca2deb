import type { Need } from "../core/codes.ts";
import type { Script } from "../worker/script/schema.ts";

/**
 * The healthy case of each family, and which cases belong to it. A client that fails a control
 * would fail the whole family for that one reason, so the family is then not judged.
 */
const FAMILIES: Record<
  string,
  (server: NonNullable<Script["server"]>, needs: Need | undefined, id: string) => unknown
> = {
  baseline: () => true,
  "oauth.healthy": ({ oauth }, needs) => oauth && (needs === "signIn" || needs === "registration"),
  "session.healthy": ({ sessions }) => sessions,
  "listen.healthy": (_, needs) => needs === "listening",
  "tasks.lifecycle:completes": ({ tasks }) => tasks,
  "sse.healthy": ({ sse }) => sse,
  "isolation.healthy": (_, needs) => needs === "healthyServer",
  "mixed:legacy": ({ revisions }, _, id) => revisions && id.startsWith("mixed:"),
};

export const controlsOf = (id: string, { server = {} }: Script, needs?: Need) => ({
  controls: Object.entries(FAMILIES)
    .filter(([control, hasMember]) => control !== id && hasMember(server, needs, id))
    .map(([control]) => control),
  isControl: id in FAMILIES,
});

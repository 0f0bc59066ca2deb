import { Authority } from "../oauth/authority.ts";
import { withOAuth } from "../oauth/layer.ts";
import type { RunControls } from "../script/effect.ts";
import { type CompiledScript, compileScript } from "../script/match.ts";
import type { Scripted } from "../script/pipeline.ts";
import type { Responder } from "../script/responder.ts";
import type { Arming } from "../script/schema.ts";
import type { Sealer } from "../seal.ts";
import { ALWAYS_ON_RULES } from "../server/fixtures.ts";
import { HealthyServer, type ServerMemory } from "../server/healthy-server.ts";
import { markingOf } from "../server/marking.ts";
import { Reports } from "../server/reports.ts";
import type { Store } from "../store.ts";
import type { Channel } from "../transport/channel.ts";
import { withChannels } from "../transport/channel-layer.ts";
import type { Replays } from "../transport/replays.ts";
import { withSessions } from "../transport/session-layer.ts";
import { type SessionCounters, Sessions } from "../transport/sessions.ts";
import { withUserServer } from "../upstream/layer.ts";
import type { UpstreamLink } from "../upstream/link.ts";

/** What all the runs of an account share. */
export interface RunServices {
  sealer: Sealer;
  replays: Replays;
  /** The open ones, by their keys. They outlive a change of the current run. */
  channels: Map<string, Channel>;
  /** The way to the user's own server, if there is one. */
  upstream: UpstreamLink | undefined;
  /** Seals a key to one run. */
  key(kind: "run" | "issuer" | "page", runId: string, ...rest: number[]): string;
}

export type RunMemory = ServerMemory & { sessions: SessionCounters };

/** What a run's script stands for, put together. */
export interface RunServer extends Scripted {
  script: CompiledScript;
  healthy: HealthyServer;
  sessions: Sessions;
  authority: Authority | undefined;
  issuerKey(): string;
}

export function assembleServer(
  { id: runId, scenario, script: written }: Arming & { id: string },
  memory: RunMemory,
  store: Store,
  { sealer, replays, key, upstream: link }: RunServices,
): RunServer {
  const script = compileScript(written, ALWAYS_ON_RULES);
  const { setup, asks } = script;
  const healthy = new HealthyServer({
    runId,
    scenarioId: scenario,
    setup,
    asks,
    memory,
    store,
    sealer,
    completionPath: (page) => `/elicitation/${key("page", runId, page)}`,
  });
  const { listeners } = healthy;
  const sessions = new Sessions(store.within("session"), memory.sessions, (id) =>
    listeners.endSession(id),
  );
  const issuerKey = (): string =>
    authority?.moves ? key("issuer", runId, authority.moves) : key("issuer", runId);
  const authority =
    setup.oauth &&
    new Authority({ runId, issuerKey, setup: setup.oauth, store: store.within("oauth"), sealer });

  const server = setup.upstream ? withUserServer(link, healthy, runId) : healthy;
  let responder: Responder = server;
  if (setup.sessions && healthy.legacyRevisions.length > 0) {
    const { unknownSessionStatus } = setup;
    responder = withSessions({
      server,
      sessions,
      listeners,
      replays,
      unknownSessionStatus,
    });
  }
  responder = withChannels(server, responder, setup);
  if (authority) responder = withOAuth(authority, responder);

  const controls: RunControls = {
    change(change) {
      if (change.what === "expire_tokens") return authority?.grants.expireAccessTokens() ?? false;
      if (change.what === "move_issuer") authority?.move();
      if (change.what === "forget_clients") authority?.forgetClients();
      if (change.what === "move_issuer" || change.what === "forget_clients")
        return authority !== undefined;
      if (change.what !== "forget_sessions") return healthy.changeTools(change);
      for (const { id } of sessions.all()) listeners.endSession(id);
      return sessions.forgetAll();
    },
    broadcast: (news) => listeners.broadcast(news),
    awaitReply: (...reply) => healthy.awaitReply(...reply),
  };
  const marking = markingOf(setup, healthy, new Reports(store));
  return { script, responder, controls, marking, healthy, sessions, authority, issuerKey };
}

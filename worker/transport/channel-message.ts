import { asString } from "../../core/json.ts";
import { metaKey } from "../../core/revisions.ts";
import type { Connection } from "../protocol/connection.ts";
import type { Incoming } from "../protocol/incoming.ts";

/** A message of a connection. With no headers to go by, its era is that of the latest request. */
export function onConnection(incoming: Incoming, connection: Connection): Incoming {
  const { kind, method, meta } = incoming;
  const claimed = asString(meta[metaKey("protocolVersion")]);
  if (kind === "request") connection.modernRevision = claimed;
  const modern = claimed ?? connection.modernRevision;
  const legacy = method === "initialize" ? incoming.revision : connection.session?.revision;
  const era = modern === null ? "legacy" : "modern";
  return { ...incoming, connection, era, revision: modern ?? legacy ?? null };
}

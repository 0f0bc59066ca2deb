import type { OAuthEndpoint } from "../../core/oauth-endpoints.ts";
import type { ProcessEvent } from "../../core/stdio-orders.ts";
import type { Credential } from "../account/credentials.ts";

/** What the Worker has found out about a request, sent along with it to the account. */
export type Envelope = RunEnvelope | { to: "api"; credential: Credential; url: string };

/** For the MCP endpoint and the OAuth endpoints. */
export interface RunEnvelope {
  to: "run";
  credential: Credential;
  /** As the client sees it. */
  origin: string;
  moved?: boolean;
  /** It is sent on a channel, or starts a process, which has no key yet. */
  channel?: { key: string; event?: ProcessEvent };
  tokenInQuery?: boolean;
  addedSlash?: boolean;
  /** It is for what `{{schemaUrl}}` leads to. */
  schema?: boolean;
  oauth?: { endpoint: OAuthEndpoint; query: string };
  /** The Worker refuses the request, and the account is only to record that. */
  refusal?: { status: number; code: string; message: string; retryAfterSeconds?: number };
}

/** It travels in the URL, so that the headers are exactly the client's. */
export const envelopeUrl = (envelope: Envelope) =>
  `https://account/?${encodeURIComponent(JSON.stringify(envelope))}`;

export const openEnvelope = ({ url }: Request): Envelope =>
  JSON.parse(decodeURIComponent(url.slice(url.indexOf("?") + 1)));

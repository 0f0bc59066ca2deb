import type { Credential } from "./credentials.ts";

/** What the Worker has found out about a request, sent along with it to the account. */
export type Envelope = { credential: Credential } & (
  | {
      to: "mcp";
      /** The run's URL, as this client knows it. */
      url: string;
      moved: boolean;
      /** The Worker refuses the request, and the account is only to record that. */
      refusal?: {
        status: number;
        code: string;
        message: string;
        retryAfterSeconds?: number | undefined;
      };
    }
  | { to: "api"; url: string }
);

/** It travels in the URL, so that the headers are exactly the client's. */
export const envelopeUrl = (envelope: Envelope) =>
  `https://account/?${encodeURIComponent(JSON.stringify(envelope))}`;

export const openEnvelope = ({ url }: Request): Envelope =>
  JSON.parse(decodeURIComponent(url.slice(url.indexOf("?") + 1)));

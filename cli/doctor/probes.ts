import { isUtf8 } from "node:buffer";
import { brotliDecompressSync, gunzipSync, inflateSync } from "node:zlib";
import type { ArmingInput, Facts } from "../../worker/types.ts";
import { jsonOrText } from "../params.ts";
import type { RawResponse } from "./raw-call.ts";

const STALL_MS = 2000;
const LARGE_BYTES = 2 * 1024 * 1024;

export interface Probe {
  fault: string;
  /** A case of the catalog that depends on it, and the parameters to probe with. */
  id: string;
  params?: ArmingInput["params"];
  hangUpAfterMs?: number;
  /** It opens a listening stream, and makes no call. */
  listens?: boolean;
  intact(response: RawResponse, facts: Facts): boolean;
}

const DECODERS: Record<string, (body: Buffer) => Buffer> = {
  gzip: gunzipSync,
  br: brotliDecompressSync,
  deflate: inflateSync,
};

/** The body as a client would have it, since an edge may compress what it passes on. */
function decoded({ headers, body }: RawResponse): Buffer | undefined {
  try {
    return DECODERS[headers["content-encoding"] ?? ""]?.(body) ?? body;
  } catch {
    return undefined;
  }
}

const text = (response: RawResponse) => decoded(response)?.toString() ?? "";
const whole = (response: RawResponse, status = 200) =>
  response.status === status && response.ending === "complete";
const answered = (response: RawResponse) =>
  whole(response) && text(response).includes("scenarioId");
const notJson = (response: RawResponse) =>
  text(response).startsWith("{") && jsonOrText(text(response)) === text(response);
const spread = (from = 0, to = 0) => to - from;

/** `silenceMs` is the longest wait that is tried. */
export const probes = (silenceMs: number): Probe[] => [
  { fault: "None: a healthy answer", id: "baseline", intact: answered },
  {
    fault: "A 503 with an empty body",
    id: "errors.http_status_sequence",
    intact: (response) => whole(response, 503) && text(response) === "",
  },
  {
    fault: "A 502 with our own page",
    id: "http.html_error",
    intact: (response) => whole(response, 502) && /<html/i.test(text(response)),
  },
  {
    fault: "A 429 with Retry-After",
    id: "http.rate_limited:seconds",
    intact: (response) => whole(response, 429) && "retry-after" in response.headers,
  },
  {
    fault: "A 401 with WWW-Authenticate",
    id: "auth.token_lifecycle",
    intact: (response) => whole(response, 401) && "www-authenticate" in response.headers,
  },
  {
    fault: "A redirect",
    id: "http.redirect:temporary",
    intact: (response) => whole(response, 307) && "location" in response.headers,
  },
  {
    fault: "A body that is not JSON",
    id: "errors.malformed_payload:invalid_json",
    intact: (response) => whole(response) && notJson(response),
  },
  {
    fault: "Bytes that are not UTF-8",
    id: "framing.unicode:invalid_utf8",
    intact: (response) => whole(response) && !isUtf8(decoded(response) ?? Buffer.of()),
  },
  {
    fault: "Bare CR line endings",
    id: "framing.sse:cr",
    intact: (response) => answered(response) && text(response).endsWith("\r\r"),
  },
  {
    fault: "A gzip body",
    id: "framing.compressed:gzip",
    intact: (response) => answered(response) && response.headers["content-encoding"] === "gzip",
  },
  {
    fault: "A false gzip header",
    id: "framing.compressed:false_gzip",
    intact: (response) => whole(response) && decoded(response) === undefined,
  },
  {
    fault: "A large body",
    id: "result.large",
    params: { bytes: LARGE_BYTES },
    intact: (response) => whole(response) && text(response).length >= LARGE_BYTES,
  },
  {
    fault: "A close before the headers",
    id: "errors.connection_close",
    intact: ({ status, ending }, { faults }) =>
      status === undefined && ending === "broken" && faults > 0,
  },
  {
    fault: "An abort after the headers",
    id: "stream.ends_unanswered:abort",
    intact: ({ status, ending }) => status === 200 && ending === "broken",
  },
  {
    fault: "A clean end with no answer",
    id: "stream.ends_unanswered:clean",
    intact: (response) => whole(response) && !answered(response),
  },
  {
    fault: "Half a message",
    id: "stream.truncated:json",
    intact: (response) =>
      response.status === 200 && response.ending !== "abandoned" && notJson(response),
  },
  {
    fault: "A stall after the headers",
    id: "stream.stalls:after_headers",
    params: { stallMs: STALL_MS },
    intact: (response) =>
      answered(response) && spread(response.headersAt, response.piecesAt.at(-1)) > STALL_MS / 4,
  },
  {
    fault: "A stall in the body",
    id: "stream.stalls:mid_body",
    params: { stallMs: STALL_MS },
    intact: (response) =>
      answered(response) && spread(response.piecesAt[0], response.piecesAt.at(-1)) > STALL_MS / 4,
  },
  {
    fault: "A body that comes a few bytes at a time",
    id: "framing.slow_drip",
    params: { chunkBytes: 8, chunkDelayMs: 100 },
    intact: (response) => answered(response) && response.piecesAt.length >= 5,
  },
  {
    fault: `A silence of ${silenceMs / 1000} s`,
    id: "timeout.uncooperative_hang",
    params: { hangDurationMs: silenceMs },
    intact: answered,
  },
  {
    fault: `A listening stream, idle for ${silenceMs / 1000} s`,
    id: "baseline",
    listens: true,
    hangUpAfterMs: Math.max(silenceMs, STALL_MS),
    // It has its first comment, one for each 25 s since, and was still open.
    intact: (response) =>
      response.ending === "abandoned" &&
      (text(response).match(/^: /gm)?.length ?? 0) > Math.floor(silenceMs / 25_000),
  },
  {
    fault: "The client hanging up",
    id: "timeout.cooperative_deadline",
    params: { delayMs: 60_000 },
    hangUpAfterMs: STALL_MS,
    intact: (_, { cancelled }) => cancelled,
  },
];

import { isUtf8 } from "node:buffer";
import { brotliDecompressSync, gunzipSync, inflateSync } from "node:zlib";
import type { ArmingInput, Facts } from "../../worker/types.ts";
import { jsonOrText } from "../params.ts";
import type { Wire } from "./wire.ts";

const STALL_MS = 2000;
const LARGE_BYTES = 2 * 1024 * 1024;

export interface Probe {
  fault: string;
  /** A case of the catalog that depends on it, and the parameters to probe with. */
  id: string;
  params?: ArmingInput["params"];
  hangUpAfterMs?: number;
  intact(wire: Wire, facts: Facts): boolean;
}

const DECODERS: Record<string, (body: Buffer) => Buffer> = {
  gzip: gunzipSync,
  br: brotliDecompressSync,
  deflate: inflateSync,
};

/** The body as a client would have it, since an edge may compress what it passes on. */
function decoded({ headers, body }: Wire): Buffer | undefined {
  try {
    return DECODERS[headers["content-encoding"] ?? ""]?.(body) ?? body;
  } catch {
    return undefined;
  }
}

const text = (wire: Wire) => decoded(wire)?.toString() ?? "";
const whole = (wire: Wire, status = 200) => wire.status === status && wire.ending === "complete";
const answered = (wire: Wire) => whole(wire) && text(wire).includes("scenarioId");
const notJson = (wire: Wire) => text(wire).startsWith("{") && jsonOrText(text(wire)) === text(wire);
const spread = (from = 0, to = 0) => to - from;

/** `silenceMs` is the longest wait that is tried. */
export const probes = (silenceMs: number): Probe[] => [
  { fault: "None: a healthy answer", id: "baseline", intact: answered },
  {
    fault: "A 503 with an empty body",
    id: "errors.http_status_sequence",
    intact: (wire) => whole(wire, 503) && text(wire) === "",
  },
  {
    fault: "A 502 with our own page",
    id: "http.html_error",
    intact: (wire) => whole(wire, 502) && /<html/i.test(text(wire)),
  },
  {
    fault: "A 429 with Retry-After",
    id: "http.rate_limited:seconds",
    intact: (wire) => whole(wire, 429) && "retry-after" in wire.headers,
  },
  {
    fault: "A 401 with WWW-Authenticate",
    id: "auth.token_lifecycle",
    intact: (wire) => whole(wire, 401) && "www-authenticate" in wire.headers,
  },
  {
    fault: "A redirect",
    id: "http.redirect:temporary",
    intact: (wire) => whole(wire, 307) && "location" in wire.headers,
  },
  {
    fault: "A body that is not JSON",
    id: "errors.malformed_payload:invalid_json",
    intact: (wire) => whole(wire) && notJson(wire),
  },
  {
    fault: "Bytes that are not UTF-8",
    id: "framing.unicode:invalid_utf8",
    intact: (wire) => whole(wire) && !isUtf8(decoded(wire) ?? Buffer.of()),
  },
  {
    fault: "Bare CR line endings",
    id: "framing.sse:cr",
    intact: (wire) => answered(wire) && text(wire).endsWith("\r\r"),
  },
  {
    fault: "A gzip body",
    id: "framing.compressed:gzip",
    intact: (wire) => answered(wire) && wire.headers["content-encoding"] === "gzip",
  },
  {
    fault: "A false gzip header",
    id: "framing.compressed:false_gzip",
    intact: (wire) => whole(wire) && decoded(wire) === undefined,
  },
  {
    fault: "A large body",
    id: "result.large",
    params: { bytes: LARGE_BYTES },
    intact: (wire) => whole(wire) && text(wire).length >= LARGE_BYTES,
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
    intact: (wire) => whole(wire) && !answered(wire),
  },
  {
    fault: "Half a message",
    id: "stream.truncated:json",
    intact: (wire) => wire.status === 200 && wire.ending !== "abandoned" && notJson(wire),
  },
  {
    fault: "A stall after the headers",
    id: "stream.stalls:after_headers",
    params: { stallMs: STALL_MS },
    intact: (wire) => answered(wire) && spread(wire.headersAt, wire.piecesAt.at(-1)) > STALL_MS / 4,
  },
  {
    fault: "A stall in the body",
    id: "stream.stalls:mid_body",
    params: { stallMs: STALL_MS },
    intact: (wire) =>
      answered(wire) && spread(wire.piecesAt[0], wire.piecesAt.at(-1)) > STALL_MS / 4,
  },
  {
    fault: "A body in drops",
    id: "framing.slow_drip",
    params: { chunkBytes: 8, chunkDelayMs: 100 },
    intact: (wire) => answered(wire) && wire.piecesAt.length >= 5,
  },
  {
    fault: `A silence of ${silenceMs / 1000} s`,
    id: "timeout.uncooperative_hang",
    params: { hangDurationMs: silenceMs },
    intact: answered,
  },
  {
    fault: "The client hanging up",
    id: "timeout.cooperative_deadline",
    params: { delayMs: 60_000 },
    hangUpAfterMs: STALL_MS,
    intact: (_, { cancelled }) => cancelled,
  },
];

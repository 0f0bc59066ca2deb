/** The part of the traffic that shows a finding, as text for a report. */

import type { Transport } from "../../core/codes.ts";
import type { Finding } from "../../findings/finding.ts";
import { isFaulted } from "../../findings/rows.ts";
import type { Attempt } from "../attempt/attempt.ts";
import { mask } from "../secrets/mask.ts";
import { some } from "../terminal.ts";
import { type Piece, piecesOf } from "./pieces.ts";

const MAX_PIECES = 10;
/** Of a long message, the start has its headers and id, and the end shows where it was cut off. */
const START_CHARACTERS = 1200;
const END_CHARACTERS = 300;

export function withWire(
  findings: Finding[],
  { exchanges, rows }: Pick<Attempt, "exchanges" | "rows">,
  transport: Transport,
): Finding[] {
  if (findings.length === 0 || !exchanges?.length) return findings;
  const pieces = piecesOf(exchanges, transport);
  return findings.map((finding) => {
    const row =
      rows.find(({ mistakes }) => mistakes.some((it) => it === finding.cause)) ??
      rows.find(isFaulted);
    const request = pieces.findLastIndex(
      ({ at, from, text }) =>
        row && from === "client" && at <= Date.parse(row.at) && text.includes(methodIn(row)),
    );
    // With no fault to point at, what the client did last is the most telling.
    const start = request === -1 ? Math.max(0, pieces.length - MAX_PIECES) : request;
    return { ...finding, wire: excerpt(pieces, start) };
  });
}

/** OAuth's requests are named by the record, and not in their text. */
const methodIn = ({ method, phase }: Attempt["rows"][number]) =>
  method && phase !== "auth" ? `"${method}"` : "";

function excerpt(pieces: Piece[], start: number): string {
  const origin = pieces[0]?.at ?? 0;
  const later = pieces.length - start - MAX_PIECES;
  const shown = pieces.slice(start, start + MAX_PIECES).map(({ at, from, on, text }) => {
    const who = from === "client" ? "--> To the server" : "<-- From the server";
    return `${who}, ${on}, at ${((at - origin) / 1000).toFixed(2)} s\n${shortened(text)}`;
  });
  return [
    ...(start > 0 ? [`[${some(start, "earlier message")} left out]`] : []),
    ...shown,
    ...(later > 0 ? [`[${some(later, "later message")} left out]`] : []),
  ].join("\n\n");
}

/** It is masked first, since half a secret would not be recognised. */
function shortened(whole: string): string {
  const text = mask(whole.replace(/mfi_\w+/g, "<issuer>"))
    .replaceAll("\r", "\\r")
    .replace(/^\n|\n+$/g, "");
  if (text.length <= 2 * START_CHARACTERS) return text;
  // At the end of a line or a value, if one is near.
  const start = text.slice(0, START_CHARACTERS).replace(/(?<=[\n,])[^\n,]{0,200}$/, "");
  const end = text.slice(-END_CHARACTERS).replace(/^[^\n,]{0,100}[\n,]/, "");
  const omitted = text.length - start.length - end.length;
  return `${start}\n[${omitted} characters left out]\n${end}`.toWellFormed();
}

/** Which parts of a result reached the application. */

import type { Marker } from "../core/marker.ts";
import type { FindingText } from "./expectation.ts";
import { asksForResult, isFaulted, type Row, shows } from "./rows.ts";
import { callsOf, resultText, type Step, type Transcript } from "./transcript.ts";

const isSound = (row: Row) => asksForResult(row) && row.outcome === "result" && !row.cancelled;

/** The results that a step passed on. A call that was sent twice may have passed on either one. */
export function answersOf(step: Step): Row[] {
  const sound = step.calls.filter(isSound);
  const shown = sound.filter((row) => shows(resultText(step), row));
  return shown.length >= (step.runs ?? 1) ? shown : [...new Set([...shown, ...sound.slice(-1)])];
}

/** The call that met the fault, with its request. */
export function struckCall(transcript: Transcript): { step: Step; row: Row } | undefined {
  return callsOf(transcript)
    .flatMap((step) => step.calls.filter(isFaulted).map((row) => ({ step, row })))
    .at(0);
}

/** The parts whose markers did not arrive, less those that arrived in another form. */
export function lostParts({ markers }: Row, text: string): Marker["part"][] {
  const arrived = markers.filter(({ word }) => text.includes(word));
  const has = (part: Marker["part"]) => arrived.some((marker) => marker.part === part);
  // Text may say in other words what structured content does, and a link is its URI.
  const inAnotherForm: Partial<Record<Marker["part"], boolean>> = {
    text: has("structured"),
    // A client that reads structured content into the schema's type drops the field `marker`.
    structured: has("text") || /scenario_?id/i.test(text),
    resource_link: text.includes("://"),
  };
  return markers
    .filter((marker) => !arrived.includes(marker) && !inAnotherForm[marker.part])
    .map(({ part }) => part);
}

export const MIXES_UP_ANSWERS: FindingText = {
  cause: "mixes_up_answers",
  severity: "high",
  title: "Takes a response with another id for its own answer",
  why: "The application gets wrong data that looks right.",
  remedy: "Match each response to its request by id, and drop one that matches no open request.",
};

/** Whether a step passed on the answer to another call, and not its own. */
export function hasAnotherAnswer(transcript: Transcript, step: Step): boolean {
  const text = resultText(step);
  if (step.calls.some((row) => shows(text, row))) return false;
  // A resource or a prompt may be kept, and given again for the same request.
  const isSame = ({ call }: Step) =>
    step.do !== "call" && JSON.stringify(call) === JSON.stringify(step.call);
  return callsOf(transcript).some(
    (other) => !isSame(other) && other.calls.some((row) => shows(text, row)),
  );
}

export const UNMARKED =
  "Misfire follows a result by a marker that it adds to the text, and this result had no such text. Give the tool a text block that is not a copy of its structured content.";

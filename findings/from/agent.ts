/**
 * An agent is seen through what it tells a stand-in model. It tells of most failures in words, and
 * wording is never judged, so how a call ended is read from the markers and the record.
 */

import { base64In } from "../../core/base64.ts";
import { HEALTHY_ANSWER } from "../../core/healthy.ts";
import type { Marker } from "../../core/marker.ts";
import { endOf, isAwaited, isCall, isFaulted, type Row } from "../rows.ts";
import type { Run, RunRecord } from "../run.ts";
import { showsStructure } from "../tools.ts";
import type { Crash, Outcome, Step, Transcript } from "../transcript.ts";
import { hasToken, namesTimeout, ownWords, quoted, wordsIn } from "../words.ts";
import { crashOf, describeExit, type Exit, STOPPED, wasStopped } from "./exit.ts";
import { NO_MARKERS } from "./library.ts";
import { type Heard, inWords, type ModelStep, type Told } from "./model.ts";
import { type Action, serverSide, stepsOf, type Timing } from "./steps.ts";

export interface AgentEvidence extends Heard, Exit {
  kind: "agent";
  endedAt: number;
  /** Its timeout for a call, if we gave it one. */
  timeoutMs?: number | undefined;
  /** How long the model waits for the answer to a call. */
  patienceMs: number;
  /** On stdio: whether a server's process outlived it, if that was looked at. */
  leftRunning?: boolean | undefined;
}

export const LACKS_OF_AGENTS: Transcript["lacks"] = {
  // An agent that began to sign in might open the user's browser.
  signIn: "An agent cannot sign in with nobody at a browser.",
  listResources: "The stand-in model lists no resources.",
  listPrompts: "The stand-in model lists no prompts.",
  readResource: "The stand-in model reads no resources.",
  getPrompt: "It is a person, and not the model, who picks a prompt.",
  instructions: "An agent need not tell its model the server's instructions.",
};

/** `healthy` is the agent's attempt at the control case, which shows what it adds to every result. */
export function fromAgent(
  record: RunRecord & Timing,
  agent: AgentEvidence,
  healthy?: AgentEvidence,
): Transcript {
  const server = serverSide(record, agent.steps);
  const rows = withCarriedMarkers(server.rows, agent);
  const withMedia = server.rows.filter(hasMedia).map(({ id }) => id);
  const usual = healthy?.steps.map(({ told }) => told);
  const taken = agent.steps.length > 0 ? agent.steps : [neverAsked(agent)];
  const actions = taken.map((step, place) => actionOf(step, agent, place === 0 && record));
  const steps = stepsOf(actions, rows, record.clockOffsetMs).flatMap((step, place) => {
    const heard = taken[place];
    return heard ? read(step, heard, { agent, usual, run: record.run, rows, withMedia }) : [];
  });
  const crash = crashOf(agent) ?? crashIn(agent, steps, healthy);
  const { timeoutMs, leftRunning, leak, refusals } = agent;
  return {
    ...server,
    ...{ rows, steps, usual, crash, timeoutMs, leftRunning, leak, refusals },
    unfinished: crash ? undefined : whyUnfinished(agent, steps),
    unseen: {
      // Its start-up takes as long as a timeout, so a wait there cannot be told from its own work.
      openingTime: "A model does not see how long its agent took to connect.",
      ...(!timeoutMs && { timeout: "The application's timeout for a call is not known." }),
      ...(!record.run.script.server?.markers && { markers: NO_MARKERS }),
      ...(leftRunning === undefined && { close: "The agent did not exit by itself." }),
    },
    // It has to fit schemas to its model's API, need not tell the model every field, tells a person
    // and not the model of a server that fails to start, answers calls that were made together in one go, and its
    // streams end with its process.
    exempt: [
      "schemas",
      "fields",
      "openingError",
      "ownTime",
      ...(server.transport === "http" ? ["close" as const] : []),
    ],
    lacks: LACKS_OF_AGENTS,
    signsInAlone: false,
  };
}

const hasMedia = ({ markers }: Row) =>
  markers.some(({ part }) => part === "image" || part === "audio" || part === "blob");

const neverAsked = ({ endedAt }: AgentEvidence): ModelStep => ({
  do: "connect",
  turn: 0,
  startedAt: endedAt,
  durationMs: 0,
});

/** All that an agent does before it first asks the model is part of its first step. */
function actionOf(
  { startedAt, durationMs, told, ...step }: ModelStep,
  { endedAt }: AgentEvidence,
  opening: false | (RunRecord & Timing),
): Action {
  const end = durationMs === undefined ? endedAt : startedAt + durationMs;
  const start = opening
    ? Date.parse(opening.run.createdAt) - (opening.clockOffsetMs ?? 0)
    : startedAt;
  const { turn, call } = step;
  const timing = { startedAt: start, durationMs: end - start };
  return { do: step.do, turn, call, outcome: "success", result: told, ...timing };
}

interface Context {
  agent: AgentEvidence;
  usual: unknown;
  run: Run;
  rows: Row[];
  /** The ids of the rows whose results had an image, a sound or a file. */
  withMedia: Row["id"][];
}

/** The step with how it ended. None, if the agent ended for no reason that can be seen. */
function read(step: Step, heard: ModelStep, context: Context): Step | [] {
  const { agent } = context;
  const { told, flagged, names, missing } = heard;
  if (step.do === "connect") {
    if (!agent.exit || wasStopped(agent)) return [];
    return { ...step, outcome: "error", racy: true, account: describeExit(agent, "The agent") };
  }
  if (missing) {
    // It may have asked the model before it had heard from the server.
    const early = context.rows.some((row) => isAwaited(row) && endOf(row) > step.end);
    const account = `The model was not offered ${missing}.`;
    return { ...step, outcome: early ? "unclear" : "error", racy: true, account };
  }
  if (step.do === "list") {
    const tools = names?.map((name) => ({ name, text: "", unsure: agent.hidden }));
    return { ...step, racy: true, tools };
  }
  if (step.do !== "call") return step;

  const durationMs = step.end - step.start;
  if (!told) {
    if (agent.exit === null)
      return durationMs < agent.patienceMs ? [] : { ...step, outcome: "hang", timedOut: true };
    return agent.exit !== 0 && !wasStopped(agent) && step.calls.some(isFaulted)
      ? { ...step, outcome: "crash" }
      : [];
  }
  const outcome = flagged ? "error" : outcomeOf(step, told, context);
  const words = inWords(told);
  const hadMedia = step.calls.some(({ id }) => context.withMedia.includes(id));
  const base64Characters = hadMedia && !heard.scripted ? base64In(words)?.length : undefined;
  const ended = {
    ...step,
    outcome,
    base64Characters,
    account: `The model was told ${quoted(words)}.`,
  };
  if (outcome !== "error") return { ...ended, unflagged: outcome === "tool_error" };
  // The time until the model is asked again is the agent's own too, so a long step proves no wait.
  const timedOut = namesTimeout(words.replaceAll("\n", " "), durationMs);
  return { ...ended, timedOut, racy: step.calls.length === 0 };
}

/** Of an answer that has no flag for an error. */
function outcomeOf(step: Step, told: Told[], { agent, usual, run }: Context): Outcome {
  const last = step.calls.findLast(isCall);
  const text = JSON.stringify(told);
  if (!last) return text.includes(HEALTHY_ANSWER) ? "success" : "error";
  const markers = step.calls.flatMap((row) => row.markers);
  const shown = markers.filter(({ word }) => text.includes(word));
  const addsWords = ownWords(told, run, [usual, markers, step.call]).length > 0;

  if (step.calls.some(({ outcome }) => outcome === "result")) {
    if (shown.length > 0 || showsStructure(text, run, last.name)) return "success";
    // With no marker to show it, words such as "no output" may be a true account of the result.
    const gaveUp = namesTimeout(text, step.end - step.start);
    return addsWords && (markers.length > 0 || gaveUp) ? "error" : "success";
  }

  const codes = [last.errorCode, (last.status ?? 0) >= 300 ? last.status : null];
  const namesFailure = /is_?error/i.test(text) || codes.some((it) => it && hasToken(text, it));
  if (addsWords || namesFailure) return "error";
  if (shown.some(({ part }) => part !== "error"))
    return last.outcome === "tool_error" && !agent.api?.flagsErrors ? "tool_error" : "success";
  // The server's own account of the failure tells of it too. So only silence is a success.
  const wrapping = wordsIn(usual);
  return wordsIn(told).every((word) => wrapping.includes(word)) ? "success" : "error";
}

function crashIn(agent: AgentEvidence, steps: Step[], healthy?: AgentEvidence): Crash | undefined {
  const evidence = describeExit(agent, "The application");
  if (steps.some(({ outcome }) => outcome === "crash"))
    return {
      how: "failed_call",
      evidence: `${evidence} The model was never told how its call ended.`,
    };
  // An application may well exit with an error when it has seen a call fail.
  const allWell = agent.finished && steps.every(({ outcome }) => outcome === "success");
  return allWell && agent.exit && !wasStopped(agent) && healthy?.exit === 0
    ? { how: "closing", evidence: `${evidence} Its conversation had ended with no failure.` }
    : undefined;
}

function whyUnfinished(agent: AgentEvidence, steps: Step[]): string | undefined {
  const last = steps.at(-1);
  // A failed opening, or a call that never ends, is as far as the plan can go.
  const isStuck = last && (last.outcome === "hang" || (last.do !== "call" && last.account));
  if (agent.finished || isStuck) return undefined;
  if (wasStopped(agent)) return STOPPED;
  if (agent.steps.length === 0) return "The application ended before it had asked the model.";
  const ended = agent.exit ? ` ${describeExit(agent, "It")}` : "";
  return `The application ended before the model had followed its plan.${ended} If it has a limit on turns, allow it seven.`;
}

/**
 * The rows, less the markers that this agent could not be expected to pass on. Few models take
 * sound or files, and an image loses its marker when it is scaled.
 */
function withCarriedMarkers(rows: Row[], { api, steps }: AgentEvidence): Row[] {
  const isImage = (part: Told) => part.type === "media" && part.mimeType.startsWith("image");
  const sawImage = steps.some(({ told }) => told?.some(isImage));
  const excused: Partial<Record<Marker["part"], boolean>> = {
    audio: true,
    image: sawImage || !api?.carriesImages,
    blob: true,
  };
  return rows.map((row) => ({ ...row, markers: row.markers.filter(({ part }) => !excused[part]) }));
}

import { asObject } from "../../core/json.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { endOf, isCall, isFaulted, startOf } from "../rows.ts";
import { callsOf, listsOf, type Step, type Transcript } from "../transcript.ts";
import { seconds } from "../words.ts";

const PROGRESS = "notifications/progress";
const LIST_CHANGED = "notifications/tools/list_changed";
/** In a shorter response, progress that is passed on at once cannot be told from progress that is held. */
const LONG_RESPONSE_MS = 800;

const DROPS_PROGRESS: FindingText = {
  cause: "drops_progress",
  severity: "medium",
  title: "Drops progress notifications",
  why: "The person sees no progress, and a client that extends its timeout on progress gives up on a call that is going well.",
  remedy:
    "Send a progress token with each call that came with one, and pass each notification back under the client's own token.",
};

const HOLDS_PROGRESS: FindingText = {
  cause: "holds_progress",
  severity: "medium",
  title: "Holds a response back until it has ended",
  why: "Progress comes too late to be of use, and a question from the server never reaches the client that must answer it.",
  remedy:
    "Pass on each event of a response as it arrives, and flush it. Do not read the whole body first.",
};

const DROPS_RETRY_AFTER: FindingText = {
  cause: "drops_retry_after",
  severity: "medium",
  title: "Passes on a refusal without its Retry-After",
  why: "A client cannot tell how long to wait, so it calls again too soon, and is refused again.",
  remedy: "Pass on the Retry-After header with the status.",
};

const DROPS_LIST_CHANGES: FindingText = {
  cause: "drops_list_changes",
  severity: "medium",
  title: "Does not tell its clients that the tools have changed",
  why: "A client keeps its old list, so new tools stay hidden and removed ones are still called.",
  remedy: `Declare tools.listChanged, listen to the server, and pass on ${LIST_CHANGED}.`,
};

export const passesNotifications: Expectation = {
  says: "Of a gateway: passes on progress as it comes, Retry-After, and the news that the tools have changed",
  code: "lost_content",
  holds: "always",
  needs: [],
  check: (transcript) =>
    transcript.notified && [
      judgeProgress(transcript, transcript.notified),
      judgeChanges(transcript, transcript.notified),
      judgeRetryAfter(transcript),
    ],
};

function judgeProgress(transcript: Transcript, notified: string[]) {
  const [step] = callsOf(transcript);
  const isSent = effectsOf(transcript).some(({ message }) => asObject(message).method === PROGRESS);
  if (!isSent || step?.outcome !== "success" || step.calls.length === 0) return undefined;
  if (notified.includes(PROGRESS)) return judgeDelay(transcript, step);
  const how =
    transcript.run.facts.injected > 0
      ? "The server sent progress, and none of it came through."
      : "The call reached the server without a progress token.";
  return broken(DROPS_PROGRESS, `The call asked for progress. ${how}`, { step });
}

function judgeDelay(transcript: Transcript, step: Step) {
  const [row] = step.calls;
  const arrival = transcript.passed?.firstAt[PROGRESS];
  const sentFor = effectsOf(transcript).find(
    ({ message }) => asObject(message).method === PROGRESS,
  );
  const spreadMs = Number(sentFor?.count) * Number(sentFor?.intervalMs);
  if (!row || arrival === undefined || !(spreadMs >= LONG_RESPONSE_MS)) return met();
  // The server notes a response's end a little after it has sent it.
  if (arrival < endOf(row) - spreadMs / 10) return met();
  const evidence = `The server sent progress for ${seconds(spreadMs)}, and the first of it came through after ${seconds(arrival - startOf(row))}.`;
  return broken(HOLDS_PROGRESS, evidence, { step, timed: true });
}

/** A gateway may turn the refusal into an error of its own, which needs no such header. */
function judgeRetryAfter(transcript: Transcript) {
  const refusal = effectsOf(transcript).find(
    ({ status, headers }) =>
      Object.keys(asObject(headers)).some((name) => name.toLowerCase() === "retry-after") &&
      transcript.rows.some((row) => row.status === status) &&
      transcript.passed?.withoutRetryAfter.some((it) => it === status),
  );
  const evidence = `The server sent HTTP ${refusal?.status} with Retry-After, and the status came through without it.`;
  return refusal && broken(DROPS_RETRY_AFTER, evidence);
}

/** Only where nothing but the change is scripted, since a fault may keep the news from anyone. */
function judgeChanges(transcript: Transcript, notified: string[]) {
  const { run, rows } = transcript;
  const effects = effectsOf(transcript);
  const isAnnounced =
    run.script.server?.capabilities === undefined &&
    effects.every(({ what, notify }) => /_tool$/.test(`${what}`) && notify !== 0) &&
    rows.filter(isCall).some(isFaulted);
  if (!isAnnounced || listsOf(transcript).length < 2) return undefined;
  const evidence = `The server's tools changed, and no ${LIST_CHANGED} came through.`;
  return notified.includes(LIST_CHANGED)
    ? met()
    : broken({ ...DROPS_LIST_CHANGES, code: "lost_tools" }, evidence, { timed: true });
}

const effectsOf = ({ run }: Transcript) => (run.script.rules ?? []).flatMap((rule) => rule.do);

import { asObject } from "../../core/json.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { isCall, isFaulted } from "../rows.ts";
import { callsOf, listsOf, type Transcript } from "../transcript.ts";

const PROGRESS = "notifications/progress";
const LIST_CHANGED = "notifications/tools/list_changed";

const DROPS_PROGRESS: FindingText = {
  cause: "drops_progress",
  severity: "medium",
  title: "Drops progress notifications",
  why: "The person sees no progress, and a client that extends its timeout on progress gives up on a call that is going well.",
  remedy:
    "Send a progress token with each call that came with one, and pass each notification back under the client's own token.",
};

const DROPS_LIST_CHANGES: FindingText = {
  cause: "drops_list_changes",
  severity: "medium",
  title: "Does not tell its clients that the tools have changed",
  why: "A client keeps its old list, so new tools stay hidden and removed ones are still called.",
  remedy: `Declare tools.listChanged, listen to the server, and pass on ${LIST_CHANGED}.`,
};

export const passesNotifications: Expectation = {
  says: "Of a gateway: passes on progress, and the news that the tools have changed",
  code: "lost_content",
  holds: "always",
  needs: [],
  check: (transcript) =>
    transcript.notified && [
      judgeProgress(transcript, transcript.notified),
      judgeChanges(transcript, transcript.notified),
    ],
};

function judgeProgress(transcript: Transcript, notified: string[]) {
  const [step] = callsOf(transcript);
  const isSent = effectsOf(transcript).some(({ message }) => asObject(message).method === PROGRESS);
  if (!isSent || step?.outcome !== "success" || step.calls.length === 0) return undefined;
  if (notified.includes(PROGRESS)) return met();
  const how =
    transcript.run.facts.injected > 0
      ? "The server sent progress, and none of it came through."
      : "The call reached the server without a progress token.";
  return broken(DROPS_PROGRESS, `The call asked for progress. ${how}`, { step });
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

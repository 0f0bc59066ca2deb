import type { Facts } from "../../core/facts.ts";
import { figure } from "../../core/limits.ts";
import { mistakeOf, mistakeSpec } from "../../core/mistakes.ts";

/** This many requests to listen within a second is a loop with no backoff. */
const STORM_PER_SECOND = 5;

/** A run's facts as plain sentences. They say what happened, and never whether it was right. */
export function tellStory(facts: Facts, revision: string | null): string[] {
  if (facts.requests + facts.processStarts === 0) return ["No request has arrived yet."];
  return TELLERS.flatMap((tell) => tell(facts, revision) || []);
}

const some = (count: number, noun: string) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const often = (count: number) => ["", "once", "twice"][count] || `${figure(count)} times`;
const duration = (ms: number) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

function gaps(all: number[]): string {
  const first = all.slice(0, 5).map(duration).join(", ");
  return all.length > 5 ? `${first} and so on` : first;
}

const TELLERS: ((facts: Facts, revision: string | null) => string | string[] | false)[] = [
  ({ requests, calls }) =>
    `The client sent ${some(requests, "request")}, with ${calls ? some(calls, "tool call") : "no tool call"}.`,
  ({ processStarts }) =>
    processStarts > 0 && `It started the server's process ${often(processStarts)}.`,
  ({ faults }) => (faults ? `${some(faults, "request")} met a fault.` : "No request met a fault."),
  ({ faults, retries, retryGapsMs }) =>
    retries
      ? `It retried ${often(retries)}, after ${gaps(retryGapsMs)}.`
      : faults > 0 && "It retried nothing.",
  ({ honouredRetryAfter }) =>
    honouredRetryAfter !== null &&
    (honouredRetryAfter
      ? "Its next call came after Retry-After had passed."
      : "It came back before Retry-After had passed."),
  ({ calls, executions }) =>
    calls > 0 && (executions ? `A tool ran ${often(executions)}.` : "No tool ran."),
  ({ repeatedExecutions }) =>
    repeatedExecutions > 0 &&
    `A retry ran a call that had already run, ${often(repeatedExecutions)}.`,
  ({ dueExecutions }) => dueExecutions > 0 && `${some(dueExecutions, "call")} may still run.`,
  ({ cancelledAfterMs }) =>
    cancelledAfterMs !== null && `It gave up on a request after ${duration(cancelledAfterMs)}.`,
  ({ hangUps }) => hangUps > 0 && `It hung up on ${some(hangUps, "request")}.`,
  ({ cancelNotices, lateCancelNotices, unmatchedCancelNotices }) => {
    const timely = cancelNotices - lateCancelNotices - unmatchedCancelNotices;
    return timely > 0 && `It sent ${some(timely, "cancellation")} for what it still awaited.`;
  },
  ({ lateCancelNotices }) =>
    lateCancelNotices > 0 &&
    `It sent ${some(lateCancelNotices, "notice")} to stop a request that had had its answer.`,
  ({ unmatchedCancelNotices }) =>
    unmatchedCancelNotices > 0 &&
    `It sent ${some(unmatchedCancelNotices, "notice")} to stop a request whose id fits several or none, so nothing was stopped.`,
  ({ handshakesAfterFault }) =>
    handshakesAfterFault > 0 &&
    `After a fault it began a new handshake ${often(handshakesAfterFault)}.`,
  ({ listens }) => listens > 1 && `It asked for a listening stream ${often(listens)}.`,
  ({ peakListensPerSecond }) =>
    peakListensPerSecond >= STORM_PER_SECOND &&
    `It reconnected ${often(peakListensPerSecond)} within one second.`,
  ({ resumes }) => resumes > 0 && `It asked to resume a stream ${often(resumes)}.`,
  ({ pagesOffered, pagesFetched }) =>
    pagesOffered > 0 &&
    (pagesFetched < pagesOffered
      ? `It never fetched ${figure(pagesOffered - pagesFetched)} of the ${some(pagesOffered, "further page")} it was offered.`
      : `It fetched ${some(pagesFetched, "further page")}.`),
  ({ questions, answers }) =>
    questions > 0 &&
    (answers < questions
      ? `It left ${figure(questions - answers)} of the server's ${some(questions, "question")} unanswered.`
      : `It answered the server's ${some(questions, "question")}.`),
  ({ refusedQuestions }) =>
    refusedQuestions > 0 && `It replied with an error ${often(refusedQuestions)}.`,
  ({ tasks, taskPolls, taskPollGapsMs }) =>
    tasks > 0 &&
    `It was given ${some(tasks, "task")}, and ${taskPolls ? `polled ${often(taskPolls)}` : "never polled"}${taskPollGapsMs.length ? `, with gaps of ${gaps(taskPollGapsMs)}` : ""}.`,
  ({ taskCancels }) => taskCancels > 0 && `It asked to cancel a task ${often(taskCancels)}.`,
  ({ authorizations }) =>
    authorizations > 0 && `It went through authorization ${often(authorizations)}.`,
  ({ tokenRefreshes }) =>
    tokenRefreshes > 0 && `It asked to refresh its token ${often(tokenRefreshes)}.`,
  ({ openStreams }) => openStreams > 0 && `It still has ${some(openStreams, "stream")} open.`,
  ({ mistakes }, revision) =>
    Object.entries(mistakes).map(
      ([code, count]) =>
        `It ${mistakeOf(code)?.title}, ${often(count)} (${mistakeSpec(code, revision)}).`,
    ),
  ({ inexact }) =>
    inexact.length > 0 &&
    `These facts are incomplete, after a bound was passed, a restart or an upgrade: ${inexact.join(", ")}.`,
];

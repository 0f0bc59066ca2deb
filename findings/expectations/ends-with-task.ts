import { broken, type Expectation, type FindingText, met, tooSlow } from "../expectation.ts";
import { endsTask, NEEDLESS_POLLS, requestsAbout } from "../tasks.ts";
import { callsOf } from "../transcript.ts";

const POLLS_DEAD_TASK: FindingText = {
  cause: "polls_dead_task",
  severity: "medium",
  title: "Goes on polling a task that has failed, or is gone",
  why: "The application waits for as long as it lets a task run, and then gets a timeout error that hides the cause.",
  remedy: "End the call on the status failed or cancelled, and on -32602 for the task's id.",
};

export const endsWithTask: Expectation = {
  says: "Ends a call once its task has failed, or is not known",
  code: "hang",
  explains: ["vague_error"],
  needs: ["times", "tasks"],
  check: (transcript) =>
    callsOf(transcript).map((step) =>
      step.calls.map((call) => {
        const asked = requestsAbout(call, transcript.rows);
        const ending = asked.findIndex(endsTask);
        const needless = ending === -1 ? 0 : asked.length - ending - 1;
        if (!step.timedOut) return met();
        // On a slow machine, the time may run out before the client has polled often enough to tell.
        if (needless < NEEDLESS_POLLS) return tooSlow(step);
        const evidence = `The server said so, and the client asked ${needless} more times, until its time ran out.`;
        return broken(POLLS_DEAD_TASK, evidence, { step });
      }),
    ),
};

import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { isCall } from "../rows.ts";
import { taskOf } from "../tasks.ts";
import { callsOf } from "../transcript.ts";

const ABANDONS_TASK: FindingText = {
  cause: "abandons_task",
  severity: "low",
  title: "Abandons a task without cancelling it",
  why: "The work goes on, and may take effect, after the application has been told that it failed.",
  remedy: "Send tasks/cancel when the call times out or is aborted.",
};

const STILL_WAITING =
  "The client kept waiting for the task, which is allowed. Give it a deadline, and see that it then sends tasks/cancel.";

export const cancelsTask: Expectation = {
  says: "Sends tasks/cancel for a task that it gives up",
  code: "leak",
  needs: ["tasks"],
  check(transcript) {
    const cancelled = transcript.rows.filter((row) => row.method === "tasks/cancel").map(taskOf);
    return callsOf(transcript).map((step) => {
      const tasks = step.calls.filter(isCall).map(taskOf);
      if (tasks.every((task) => !task || cancelled.includes(task))) return met();
      if (step.outcome !== "error") return unknown(STILL_WAITING);
      const evidence = "The call failed while its task was working, and no tasks/cancel followed.";
      return broken(ABANDONS_TASK, evidence, { step, timed: true });
    });
  },
};

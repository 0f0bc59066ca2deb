import { type Check, needsDriver, TOO_SLOW, type Verdict } from "../check.ts";
import { isCall } from "../rows.ts";
import { timedOut } from "../steps.ts";
import { endsTask, NEEDLESS_POLLS, requestsAbout, taskOf } from "../tasks.ts";
import { underLoad } from "../waiting.ts";

export const endsWithTask: Check = ({ driver, rows }) => {
  if (!driver) return needsDriver("when the client ended the call");
  return driver.steps.flatMap((step) =>
    step.calls.map((call): Verdict => {
      const asked = requestsAbout(call, rows);
      const ending = asked.findIndex(endsTask);
      const needless = ending === -1 ? 0 : asked.length - ending - 1;
      if (needless < NEEDLESS_POLLS || !timedOut(driver.plan, step)) return undefined;
      return {
        cause: "polls_dead_task",
        severity: "medium",
        title: "Goes on polling a task that has failed, or is gone",
        evidence: `The server said so, and the client asked ${needless} more times, until its time ran out.`,
        why: "The application waits for as long as it lets a task run, and is then told of a timeout and not of the cause.",
        remedy: "End the call on the status failed or cancelled, and on -32602 for the task's id.",
      };
    }),
  );
};

export const cancelsTask: Check = ({ driver, rows, command }) => {
  const cancelled = rows.filter(({ method }) => method === "tasks/cancel").map(taskOf);
  const left = rows.filter((row) => isCall(row) && taskOf(row) && !cancelled.includes(taskOf(row)));
  if (left.length === 0) return undefined;
  const outcomes = driver?.steps.flatMap(({ calls, reports }) =>
    calls.some((call) => left.includes(call)) ? reports.map(({ outcome }) => outcome) : [],
  );
  const gaveUp = outcomes ? outcomes.includes("error") : Boolean(command?.exit);
  if (!gaveUp) {
    return {
      doubt:
        "The client did not give the task up, which it need not. Give it a deadline, and see that it then sends tasks/cancel.",
    };
  }
  if (driver && underLoad(driver)) return TOO_SLOW;
  return {
    cause: "abandons_task",
    severity: "low",
    title: "Gives up a task without cancelling it",
    evidence: "The call failed while its task was working, and the client sent no tasks/cancel.",
    why: "The work goes on, and may take effect, after the application has been told that it failed.",
    remedy: "Send tasks/cancel when the call times out or is aborted.",
  };
};

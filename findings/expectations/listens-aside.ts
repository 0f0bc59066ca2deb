import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { endOf, isAwaited, isListen, startOf } from "../rows.ts";
import { DOING } from "../transcript.ts";
import { seconds } from "../words.ts";

const WAITS_FOR_LISTENING_STREAM: FindingText = {
  cause: "waits_for_listening_stream",
  severity: "medium",
  title: "Waits out its timeout for the listening stream",
  why: "Behind a proxy that buffers, every connection takes a whole timeout, which is usually a minute.",
  remedy: "Open the listening stream in the background, and do not wait for it.",
};

export const listensAside: Expectation = {
  says: "Does not hold up its work for the listening stream",
  code: "hang",
  needs: ["times", "timeout", "openingTime"],
  check: ({ steps, timeoutMs = Infinity }) =>
    steps
      .filter((step) => step.do !== "pause")
      .map((step) => {
        const listen = step.rows.find((row) => isListen(row) && row.status === null);
        if (!listen || !step.timedOut) return met();
        // The longest time in which it had the stream open, and no other request under way.
        let [idle, since] = [0, startOf(listen)];
        for (const row of step.rows.filter(isAwaited)) {
          idle = Math.max(idle, startOf(row) - since);
          since = Math.max(since, endOf(row));
        }
        idle = Math.max(idle, step.end - since);
        if (idle < (2 / 3) * timeoutMs) return met({ step, timed: true });
        const evidence = `${DOING[step.do]} took ${seconds(step.end - step.start)}. For ${seconds(idle)} of that, the client's only open request was a listening stream that the server had not answered yet.`;
        return broken(WAITS_FOR_LISTENING_STREAM, evidence, { step, timed: true });
      }),
};

import { call, pause } from "../../core/plan.ts";
import { broken, type Expectation, type FindingText, met, unreached } from "../expectation.ts";
import { isFaulted, startOf } from "../rows.ts";
import { seconds } from "../words.ts";

const STAY_MS = 20_000;
/** The client has this long to find that its streams never last. What follows is counted. */
const LEARNING_MS = 10_000;
/** About one in 1.5 s. A pause that grows by as little as 0.1 s each time gives fewer. */
const TOO_MANY = 7;

/** The first stream may open this long after the first call. */
const LATE_OPENING_MS = 2000;

const NEVER_SLOWS_DOWN: FindingText = {
  cause: "never_slows_down",
  severity: "medium",
  title: "Keeps reopening a stream, and never slows down",
  why: "Behind a proxy that ends every stream, each idle client sends tens of thousands of requests a day.",
  remedy:
    "Wait longer before each new try. Start over only after a stream has lasted, and not as soon as it has opened.",
};

export const slowsDown: Expectation = {
  says: "Reopens a stream that never lasts ever less often, or gives up",
  code: "loop",
  steps: [call("first"), pause(STAY_MS), call("second")],
  needs: [],
  check({ rows }) {
    const opened = rows.filter((row) => row.phase === "listen" && isFaulted(row)).map(startOf);
    const [first] = opened;
    if (first === undefined) return undefined;
    const stayed = Math.max(...rows.map(startOf)) - first;
    const late = opened.filter((at) => at > first + LEARNING_MS && at <= first + STAY_MS);
    if (late.length >= TOO_MANY) {
      const gap = ((late.at(-1) ?? 0) - (late[0] ?? 0)) / (late.length - 1);
      const evidence = `Every listening stream ended at once. The client opened ${opened.length} in ${seconds(stayed)}, and the last were still only ${seconds(gap)} apart.`;
      return broken(NEVER_SLOWS_DOWN, evidence);
    }
    // A stall can hold back a try or two.
    return stayed >= STAY_MS - LATE_OPENING_MS
      ? met({ timed: late.length >= TOO_MANY - 2 })
      : unreached(`The client has to stay for ${STAY_MS / 1000} s. Sweep a driver, which does.`);
  },
};

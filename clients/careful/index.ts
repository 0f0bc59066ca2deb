import { abandonedStream } from "./abandoned-stream.ts";
import { bigNumbers } from "./big-numbers.ts";
import { checkState } from "./check-state.ts";
import { emptyResult } from "./empty-result.ts";
import { endSession } from "./end-session.ts";
import { expiredSession } from "./expired-session.ts";
import { invalidTools } from "./invalid-tools.ts";
import { lineEnds } from "./line-ends.ts";
import { listening } from "./listening.ts";
import { lostConnection } from "./lost-connection.ts";
import { noAnswer } from "./no-answer.ts";
import { nullCursor } from "./null-cursor.ts";
import { oneRefresh } from "./one-refresh.ts";
import { reissue } from "./reissue.ts";
import { requirePkce } from "./require-pkce.ts";
import { retryAfter } from "./retry-after.ts";
import { slowPerson } from "./slow-person.ts";
import { tasks } from "./tasks.ts";
import { unauthorized } from "./unauthorized.ts";
import { uniqueTools } from "./unique-tools.ts";

export { CarefulClient, type Settings } from "./client.ts";
export type { Repair } from "./repair.ts";

/** By the name of its file. A later one wraps those before it, and only `reissue` needs another. */
export const REPAIRS = {
  "line-ends": lineEnds,
  "no-answer": noAnswer,
  reissue,
  "abandoned-stream": abandonedStream,
  "empty-result": emptyResult,
  "invalid-tools": invalidTools,
  "unique-tools": uniqueTools,
  "null-cursor": nullCursor,
  "slow-person": slowPerson,
  tasks,
  "big-numbers": bigNumbers,
  listening,
  "expired-session": expiredSession,
  "lost-connection": lostConnection,
  "end-session": endSession,
  "retry-after": retryAfter,
  "require-pkce": requirePkce,
  "check-state": checkState,
  "one-refresh": oneRefresh,
  unauthorized,
};

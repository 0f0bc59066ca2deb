import { mayBeSame, type Sender } from "./sender.ts";

/** Timers round, and two clocks are involved, so a request may seem this much early. */
export const TIMER_SLACK_MS = 20;
const WAITS_KEPT = 32;

/** A `Retry-After` that a client has been given, and that no later request has outwaited. */
export interface Wait {
  sender: Sender;
  /** That of the request that was refused. */
  method: string | null;
  /** A wait for a stream, a notification or OAuth says nothing of tool calls. */
  bindsCalls: boolean;
  from: number;
  until: number;
}

interface Request {
  sender: Sender;
  method: string | null;
  arrivedAt: number;
}

/** When a `Retry-After` that is given now runs out, unless it asks for no wait. */
export function endOfWait(retryAfter: string | undefined, now: number): number | undefined {
  if (retryAfter === undefined) return undefined;
  return /^\d+$/.test(retryAfter)
    ? now + Number(retryAfter) * 1000
    : Date.parse(retryAfter) || undefined;
}

/** The waits that a run's clients have been asked for. `all` is stored with the run. */
export class Waits {
  constructor(private readonly all: Wait[]) {}

  /** Whether an arriving request has waited as asked. Undefined if nothing asked it to. */
  honouredBy({ sender, method, arrivedAt }: Request): boolean | undefined {
    const binding = this.all.filter(
      (wait) =>
        (method === wait.method || (wait.bindsCalls && method === "tools/call")) &&
        mayBeSame(wait.sender, sender),
    );
    if (binding.length === 0) return undefined;
    const over = binding.filter(({ until }) => arrivedAt >= until - TIMER_SLACK_MS);
    for (const wait of over) this.all.splice(this.all.indexOf(wait), 1);
    return over.length === binding.length;
  }

  /**
   * Requests that were sent together are refused a moment apart, and each then waits from its own
   * refusal. So the earliest end holds for them all, or the first to come back would be blamed.
   */
  ask({ sender, method, arrivedAt }: Request, until: number, bindsCalls: boolean): void {
    const earlier = this.all.find(
      (wait) => wait.method === method && mayBeSame(wait.sender, sender),
    );
    if (earlier && arrivedAt <= earlier.from) {
      earlier.until = Math.min(earlier.until, until);
    } else if (earlier) {
      Object.assign(earlier, { from: Date.now(), until });
    } else {
      this.all.push({ sender, method, bindsCalls, from: Date.now(), until });
      if (this.all.length > WAITS_KEPT) this.all.shift();
    }
  }
}

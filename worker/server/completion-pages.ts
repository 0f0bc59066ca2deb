import { messageItem } from "../protocol/answer.ts";
import type { CallContext } from "../script/responder.ts";
import type { Store } from "../store.ts";
import type { CompletionPage } from "./ask.ts";
import type { Listeners } from "./listeners.ts";
import { Rendezvous } from "./rendezvous.ts";

const PAGES_KEPT = 1000;

interface Page {
  opened: boolean;
  sessionId: string | undefined;
  /** When its call stops waiting for it. */
  awaitedUntil?: number;
}

export type Opening = "in_time" | "too_late" | "unknown";

/** The pages that complete a run's URL elicitations: one for each call that asks. */
export class CompletionPages {
  readonly #openings = new Rendezvous<true>();

  constructor(
    private readonly store: Store<Page>,
    private readonly listeners: Listeners,
    private readonly pathOf: (page: number) => string,
  ) {}

  offer({ values, session, stall }: CallContext, awaitedMs: number): CompletionPage {
    const page = values.invocation;
    const key = String(page);
    if (!values.incoming.followUp)
      this.store.put(key, {
        opened: false,
        sessionId: session?.id,
        awaitedUntil: Date.now() + awaitedMs,
      });
    this.store.delete(String(page - PAGES_KEPT));
    return {
      url: new URL(this.pathOf(page), values.url).href,
      ...(values.incoming.era === "legacy" && { elicitationId: elicitationId(page) }),
      lapse: () => {
        const state = this.store.get(key);
        if (state) this.store.put(key, { ...state, awaitedUntil: 0 });
      },
      opened: async (timeoutMs) =>
        this.store.get(key)?.opened ||
        (await this.#openings.wait(key, timeoutMs, stall())) === true,
    };
  }

  /** Somebody has opened a page. */
  open(page: number): Opening {
    const key = String(page);
    const state = this.store.get(key);
    if (!state) return "unknown";
    const opening = Date.now() > (state.awaitedUntil ?? Infinity) ? "too_late" : "in_time";
    if (state.opened) return opening;
    this.store.put(key, { ...state, opened: true });
    this.#openings.deliver(key, true);
    if (state.sessionId) {
      this.listeners.ofSession(state.sessionId).push(async function* () {
        const params = { elicitationId: elicitationId(page) };
        yield messageItem({ jsonrpc: "2.0", method: "notifications/elicitation/complete", params });
      });
    }
    return opening;
  }
}

const elicitationId = (page: number) => `elicitation-${page}`;

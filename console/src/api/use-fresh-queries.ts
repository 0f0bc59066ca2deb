import { useEffect } from "react";
import type { Change } from "../../../worker/types.ts";
import { type FeedEvent, liveFeed } from "./live-feed.ts";
import { queryClient } from "./queries.ts";

const REFRESH_MS = 400;

/** The queries that each change puts out of date. The current run's URL is the link. */
const OUTDATED: Record<Change, string[]> = {
  runs: ["run", "runs"],
  scripts: ["scripts", "script"],
  tokens: ["me", "run"],
  record: [],
};

function outdatedBy(event: FeedEvent): string[] {
  // A socket cannot say why it was refused. The account may have been erased in another window.
  if (event.type === "closed") return ["me"];
  if (event.type === "opened") return Object.values(OUTDATED).flat();
  return OUTDATED[event.type === "row" ? "runs" : event.change];
}

/** Keeps what the window shows current, by the live feed, whoever makes the change. */
export function useFreshQueries(): void {
  useEffect(() => {
    let timer: number | undefined;
    const stale = new Set<string>();

    // One at a time: a refresh cancels the last, so on a slow network none would ever finish.
    async function refresh() {
      const names = [...stale];
      stale.clear();
      await Promise.all(names.map((name) => queryClient.invalidateQueries({ queryKey: [name] })));
      timer = stale.size > 0 ? window.setTimeout(refresh, REFRESH_MS) : undefined;
    }

    const unsubscribe = liveFeed.subscribe((event) => {
      for (const name of outdatedBy(event)) stale.add(name);
      timer ??= window.setTimeout(refresh, event.type === "row" ? REFRESH_MS : 0);
    });
    return () => {
      stale.clear();
      clearTimeout(timer);
      unsubscribe();
    };
  }, []);
}

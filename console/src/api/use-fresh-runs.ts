import { useEffect } from "react";
import { liveFeed } from "./live-feed.ts";
import { meQuery, queryClient, recentRunsQuery } from "./queries.ts";

const REFRESH_MS = 400;

/** Rows change a run's facts, so what is known of runs is fetched again as they arrive. */
export function useFreshRuns(): void {
  useEffect(() => {
    let timer: number | undefined;
    let stale = false;
    const touched = new Set<string>();

    function refreshSoon() {
      stale = true;
      timer ??= window.setTimeout(refresh, REFRESH_MS);
    }

    // One at a time: a refresh cancels the last, so on a slow network none would ever finish.
    async function refresh() {
      const known = queryClient.getQueryData(recentRunsQuery.queryKey) ?? [];
      const unknown = [...touched].some((id) => !known.some((run) => run.id === id));
      touched.clear();
      stale = false;
      await Promise.all([
        queryClient.invalidateQueries({ queryKey: ["run"] }),
        unknown && queryClient.invalidateQueries(recentRunsQuery),
      ]);
      timer = undefined;
      if (stale) refreshSoon();
    }

    const unsubscribe = liveFeed.subscribe((event) => {
      // A socket cannot say why it was refused. The account may have been erased in another tab.
      if (event.type === "closed") return void queryClient.invalidateQueries(meQuery);
      if (event.type === "row") touched.add(event.row.runId);
      refreshSoon();
    });
    // The feed does not tell of a run that was armed in the terminal beside this window.
    addEventListener("focus", refreshSoon);
    return () => {
      stale = false;
      clearTimeout(timer);
      unsubscribe();
      removeEventListener("focus", refreshSoon);
    };
  }, []);
}

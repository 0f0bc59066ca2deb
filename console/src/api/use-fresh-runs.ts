import { useEffect } from "react";
import { liveFeed } from "./live-feed.ts";
import { meQuery, queryClient, recentRunsQuery } from "./queries.ts";

const REFRESH_MS = 400;

/** Rows change a run's facts, so what is known of runs is fetched again as they arrive. */
export function useFreshRuns(): void {
  useEffect(() => {
    let timer: number | undefined;
    const touched = new Set<string>();

    function refresh() {
      timer = undefined;
      const known = queryClient.getQueryData(recentRunsQuery.queryKey) ?? [];
      if ([...touched].some((id) => !known.some((run) => run.id === id)))
        queryClient.invalidateQueries(recentRunsQuery);
      touched.clear();
      queryClient.invalidateQueries({ queryKey: ["run"] });
    }

    const unsubscribe = liveFeed.subscribe((event) => {
      // A socket cannot say why it was refused. The account may have been erased in another tab.
      if (event.type === "closed") return void queryClient.invalidateQueries(meQuery);
      if (event.type === "row") touched.add(event.row.runId);
      timer ??= window.setTimeout(refresh, REFRESH_MS);
    });
    return () => {
      clearTimeout(timer);
      unsubscribe();
    };
  }, []);
}

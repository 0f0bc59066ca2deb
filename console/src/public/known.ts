import { queryOptions } from "@tanstack/react-query";
import type { Results } from "../../../clients/known.ts";
import { request } from "../api/request.ts";

export const RESULTS_FILE = "/results.json";

export const resultsQuery = queryOptions({
  queryKey: ["results"],
  queryFn: () => request<Results>("GET", RESULTS_FILE),
  staleTime: Number.POSITIVE_INFINITY,
});

export const catalogHref = (scenarioOrCase: string) =>
  `/catalog?${new URLSearchParams({ id: scenarioOrCase })}`;

/** With both, it is what that finding's page has on that one client. */
export const resultsHref = (query: { id?: string; finding?: string }) =>
  `/results?${new URLSearchParams(query)}`;

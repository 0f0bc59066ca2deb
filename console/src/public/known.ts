import { queryOptions } from "@tanstack/react-query";
import type { Known } from "../../../clients/known.ts";
import type { Status } from "../../../findings/finding.ts";
import type { Tone } from "../ui/notice.tsx";

/** The results of real clients and agents. Only a page that shows them loads them. */
export const knownQuery = queryOptions({
  queryKey: ["known"],
  queryFn: async (): Promise<Known[]> => (await import("./known-data.ts")).KNOWN,
  staleTime: Number.POSITIVE_INFINITY,
});

export const STATUS_TONES: Record<Status, Tone> = {
  findings: "bad",
  clean: "good",
  unjudged: "neutral",
  unreached: "neutral",
  inapplicable: "neutral",
};

export const catalogHref = (scenarioOrCase: string) =>
  `/catalog?${new URLSearchParams({ id: scenarioOrCase.split(":", 1).join() })}`;

import {
  MutationCache,
  QueryCache,
  QueryClient,
  queryOptions,
  skipToken,
} from "@tanstack/react-query";
import type {
  ArmingInput,
  Health,
  Me,
  Preview,
  Run,
  RunSearch,
  SavedScript,
  ScenarioInfo,
} from "../../../worker/types.ts";
import { sameJson } from "../ui/format.ts";
import { hasCode, request } from "./request.ts";
import { adopt, otherWindows } from "./window-account.ts";

/** The start of the id of a saved script. Alone, without its dot, it is a script with no name. */
export const CUSTOM = "custom.";
export const UNNAMED = "custom";

function noticeSignOut(error: Error) {
  if (hasCode(error, "signed_out", "other_account")) queryClient.invalidateQueries(meQuery);
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  // A local server is there even when the browser believes itself offline.
  defaultOptions: {
    queries: {
      // The default copies what has changed, and would make an object of a number held as written.
      structuralSharing: (old, fresh) => (sameJson(old, fresh) ? old : fresh),
      networkMode: "always",
      retry: (failures, error) =>
        failures < 2 && hasCode(error, "unreachable", "storage_unavailable"),
    },
    mutations: { networkMode: "always" },
  },
});

export const healthQuery = queryOptions({
  queryKey: ["health"],
  queryFn: () => request<Health>("GET", "/api/health", { anyone: true }),
  staleTime: Number.POSITIVE_INFINITY,
});

/** While such a mutation runs, the cookie may have ended before its answer says what comes next. */
export const ENDS_COOKIE = { mutationKey: ["ends the cookie"] };

/** Null when nobody is signed in. */
export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: ({ queryKey }) =>
    request<Me>("GET", "/api/me", { anyone: true })
      .catch((error: unknown) => {
        if (!hasCode(error, "signed_out")) throw error;
        if (!queryClient.isMutating(ENDS_COOKIE)) return null;
        return queryClient.getQueryData<Me>(queryKey) ?? null;
      })
      .then(adopt),
});

otherWindows.onmessage = () => queryClient.invalidateQueries(meQuery);

export const scenariosQuery = queryOptions({
  queryKey: ["scenarios"],
  queryFn: async () =>
    (await request<{ scenarios: ScenarioInfo[] }>("GET", "/api/scenarios", { anyone: true }))
      .scenarios,
  staleTime: Number.POSITIVE_INFINITY,
});

type Titles = { scenarios: Pick<ScenarioInfo, "id" | "title" | "summary">[] };

/** A tenth of the whole catalog, which the first view does without. */
export const titlesQuery = queryOptions({
  queryKey: ["titles"],
  queryFn: async () =>
    (await request<Titles>("GET", "/api/scenario-titles", { anyone: true })).scenarios,
  staleTime: Number.POSITIVE_INFINITY,
});

export const runQuery = (id: string) =>
  queryOptions({
    queryKey: ["run", id],
    queryFn: () => request<Run>("GET", `/api/runs/${encodeURIComponent(id)}`),
  });

export const currentRunQuery = runQuery("current");

export const runSearchQuery = (filter: Record<string, string>) =>
  queryOptions({
    queryKey: ["runs", filter],
    queryFn: () => request<RunSearch>("GET", `/api/runs/search?${new URLSearchParams(filter)}`),
  });

export const scriptsQuery = queryOptions({
  queryKey: ["scripts"],
  queryFn: async () =>
    (await request<{ scripts: Omit<SavedScript, "script" | "warnings">[] }>("GET", "/api/scripts"))
      .scripts,
});

export const scriptPath = (name: string) => `/api/scripts/${encodeURIComponent(name)}`;

export const scriptQuery = (name: string) =>
  queryOptions({
    queryKey: ["script", name],
    queryFn: () => request<SavedScript>("GET", scriptPath(name)),
    // An editor must never start from an old copy.
    gcTime: 0,
  });

export const preview = (body: ArmingInput) =>
  request<Preview>("POST", "/api/scenario/preview", { body });

/** The Worker is the only judge of what is valid, so forms ask it as the person types. */
export const previewQuery = (input: ArmingInput | undefined) =>
  queryOptions({
    queryKey: ["preview", input],
    queryFn: input ? () => preview(input) : skipToken,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });

import type { Run } from "../../../worker/types.ts";
import { type Action, postsFor } from "./requests.ts";

/** A scenario can send 32 MiB. This much shows what it is. */
const SHOWN_CHARACTERS = 2000;

export interface Progress {
  method: string;
  status?: number;
  body: string;
  state: "waiting" | "answered" | "broken" | "stopped";
}

/** Does one thing from the browser, with no retry, and reports each step as it happens. */
export async function perform(
  run: Run,
  action: Action,
  signal: AbortSignal,
  report: (progress: Progress) => void,
): Promise<void> {
  // On Pages the run's URL is the Worker's origin, which this page may not call. Its path works here.
  const { pathname } = new URL(run.url);
  let progress: Progress = { method: action.method, body: "", state: "waiting" };
  const update = (change: Partial<Progress>) => {
    progress = { ...progress, ...change };
    report(progress);
  };

  try {
    let session: string | null = null;
    for (const { method, headers, body } of postsFor(run.script, action, "misfire-console")) {
      update({ method, status: undefined, body: "" });
      const response: Response = await fetch(pathname, {
        method: "POST",
        headers: { ...headers, ...(session && { "Mcp-Session-Id": session }) },
        body,
        credentials: "omit",
        signal,
      });
      session ??= response.headers.get("mcp-session-id");
      update({ status: response.status });
      await read(response, (text) => update({ body: text }));
      if (!response.ok) break;
    }
    update({ state: "answered" });
  } catch {
    update({ state: signal.aborted ? "stopped" : "broken" });
  }
}

/** Reads to the end even past what is shown, or the record would say that the client gave up. */
async function read({ body }: Response, show: (text: string) => void) {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    if (text.length > SHOWN_CHARACTERS) continue;
    text += part.value;
    show(text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text);
  }
}

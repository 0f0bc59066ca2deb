import type { Script } from "../../../worker/types.ts";

/** What a snippet connects to. */
export interface Target {
  url: string;
  /** Absent in a run with OAuth, whose URL carries a key. */
  token?: string;
  script: Script;
}

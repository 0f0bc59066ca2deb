import type { Severity } from "../../core/codes.ts";

/** The flags of `misfire preview`. */
export interface Options {
  server: string;
  agent?: string[];
  tool?: string;
  arg?: string[];
  timeout: number;
  failOn?: Severity;
  baseline?: string;
  updateBaseline?: boolean;
  json?: string;
  html?: string;
  markdown?: string;
}

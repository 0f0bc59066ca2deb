/** A rule is something that makes a model's API reject a whole request. */

export const API_NAMES = {
  chat: "OpenAI's Chat Completions API",
  responses: "OpenAI's Responses API",
  messages: "Anthropic's API",
  gemini: "Gemini's API",
} as const;

export type ApiId = keyof typeof API_NAMES;

/** Where we read of a rule. The date is that of the report, or else the day on which we read it. */
export interface Source {
  apis: ApiId[];
  url: string;
  date: string;
}

/** A tool as a server lists it, or as an agent declares it to the model. */
export interface Tool {
  name: string;
  inputSchema?: unknown;
  /** The agent put the schema in Gemini's older field `parameters`, which takes fewer keywords. */
  inOpenApiForm?: boolean;
}

/** An image or a sound that a request carries. `data` is in base64. */
export interface Media {
  mimeType: string;
  data: string;
}

/** The parts of a request that the rules are about. */
export interface Subject {
  tools: Tool[];
  media: Media[];
}

export interface Flaw {
  /** Absent if no single tool is at fault. */
  tool?: string;
  /** A JSON pointer into that tool. */
  path?: string;
  /** A sentence that says what is wrong, and where. */
  detail: string;
}

export interface Rule {
  /** Baselines hold it, so it never changes. */
  id: string;
  /** What is refused. It reads on from "The API refuses". */
  refuses: string;
  /** What a server's author can change. */
  remedy: string;
  /** It holds for the APIs that these name. */
  sources: Source[];
  check(subject: Subject): Flaw[];
}

export const OPENAI: ApiId[] = ["chat", "responses"];

/** Takes a thread as `owner/repository/issues/1`. */
export const reported = (apis: ApiId[], thread: string, date: string): Source => ({
  apis,
  url: `https://github.com/${thread}`,
  date,
});

/** The makers' SDKs carry their API reference in their types. */
export const documented = (apis: ApiId[], sdk: string, version: string): Source => ({
  apis,
  url: `https://www.npmjs.com/package/${sdk}/v/${version}`,
  date: "2026-12-31",
});

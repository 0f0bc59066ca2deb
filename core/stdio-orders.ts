/** What the Worker and the stdio process that a client starts say to each other. */

/** What the process tells the Worker. */
export const PROCESS_EVENTS = ["stdio/start", "stdio/eof", "stdio/sigterm"] as const;

export type ProcessEvent = (typeof PROCESS_EVENTS)[number];

export const IGNORABLE = ["eof", "sigterm", "input"] as const;

/** What the Worker tells the process to do, as one line of JSON each. Bytes are in base64. */
export type Order =
  | { do: "write"; to: "stdout" | "stderr"; bytes: string }
  /** The process may begin to read. It sends what it reads under this key. */
  | { do: "read"; key: string }
  | { do: "ignore"; what: (typeof IGNORABLE)[number][]; forMs: number }
  /** Its input has ended, and every request has had its answer. */
  | { do: "finish" }
  /** It keeps a proxy from dropping the stream. */
  | { do: "nothing" }
  | { do: "exit"; code: number };

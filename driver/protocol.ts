/** What Misfire and a driver say to each other, as lines of JSON. See docs/drivers.md. */

export const PROTOCOL = 2;

/** The work that a driver may do itself, where its library leaves that to the application. */
export type OwnWork = "paging" | "retries" | "tasks" | "deadline";

/** The driver's first line, which it prints before it reads anything. */
export interface Hello {
  misfire: "driver";
  protocol: typeof PROTOCOL;
  library?: { name: string; version?: string };
  /** The optional commands that it answers. The answer to `open` may add to them. */
  can?: string[];
  /** The client's timeout for a request, if it cannot take the one that `open` gives. */
  timeoutMs?: number;
  own?: OwnWork[];
}

export type Order =
  /** Makes a client, and does not connect it. With `command`, it is to start that server. */
  | {
      do: "open";
      url: string;
      command?: string;
      /** A second server, which never fails, for a client that takes several. */
      healthyUrl?: string;
      /** The server wants a sign-in, which some libraries must be told beforehand. */
      oauth?: boolean;
      timeoutMs: number;
      clientId?: string;
      clientMetadataUrl?: string;
    }
  | { do: "connect" | "list" | "close" }
  | { do: "call"; tool: string; arguments: Record<string, unknown> }
  /** Optional, as are all below. */
  | { do: "listResources" | "listPrompts" | "instructions" }
  | { do: "readResource"; uri: string }
  | { do: "getPrompt"; name: string; arguments: Record<string, string> }
  /** Comes after an error. The result is true if a sign-in was waiting, and is now finished. */
  | { do: "signIn" }
  /** Only Misfire's own client in front of a gateway is asked: what came through. */
  | { do: "passed" }
  /** Is answered at once, whatever is under way. A late answer shows a busy machine. */
  | { do: "ping" }
  /** Forgets the client. The result is true if nothing of it is left, so that `open` may follow. */
  | { do: "reset" };

/** A command may come before an earlier one has been answered. */
export type Command = (Order | ({ do: "reply" } & Reply)) & { id: number };

/** What the client asks of a person. Misfire sends a `reply` with this id, which takes no answer. */
export interface Question {
  misfire: "question";
  id: number;
  /** The params of an elicitation. The result is the elicitation's. */
  form?: unknown;
  /** The URL at which to sign in. The result is a `Callback`. */
  browse?: string;
}

export interface Reply {
  result?: unknown;
  error?: string;
}

/** Where the browser was sent after a sign-in, and what that URL's query holds. */
export interface Callback {
  url: string;
  code?: string;
  state?: string;
  iss?: string;
}

export interface Answer {
  misfire: "answer";
  id: number;
  /** What the application is given. Of `open`, `{ can }`. Of a list, objects with a `name`. */
  result?: unknown;
  /** The result of a call is a tool's error, and has no `isError` or `status` of its own to say so. */
  isError?: boolean;
  /** In place of a result: all that the failure says, with its causes, and with no stack. */
  error?: string;
  /** The error's own message alone, if `error` has more. */
  message?: string;
}

/** An error that nothing caught. The driver exits after this line. */
export interface Crash {
  misfire: "crash";
  error: string;
}

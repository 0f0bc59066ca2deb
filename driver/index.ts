// mcp-misfire/driver. It has no dependencies, and runs on Node 20.
import module from "node:module";
import { createInterface } from "node:readline";
import type { MakeClient } from "./client.ts";
import {
  type Answer,
  type Command,
  type Crash,
  type Hello,
  PROTOCOL,
  type Question,
} from "./protocol.ts";
import { Questions } from "./questions.ts";
import { comesToRest, Session } from "./session.ts";
import { describeError, jsonLine } from "./text.ts";

export type { DrivenClient, FormResult, MakeClient, Target } from "./client.ts";
export type * from "./protocol.ts";

export interface DriveOptions extends Pick<Hello, "library" | "timeoutMs" | "own"> {
  /** `makeClient` makes everything that a case can change, so a sweep may give one process many cases. */
  reusable?: boolean;
}

/** Time for an error that a closed client has still to raise. */
const LAST_WORDS_MS = 300;

/** Answers Misfire's commands with a client of `makeClient`, and then ends the process. */
export async function drive(makeClient: MakeClient, options: DriveOptions = {}): Promise<never> {
  const { reusable = false, library, timeoutMs, own } = options;
  // With nobody left to read the answers, each failed write would count as a crash.
  process.stdout.on("error", () => process.exit(1));
  process.on("uncaughtException", async (error) => {
    await print({ misfire: "crash", error: describeError(error) });
    process.exit(1);
  });
  // Node writes its compile cache at exit, which is too late for the sweep's other processes.
  module.flushCompileCache?.();
  const can = reusable ? ["ping", "reset"] : ["ping"];
  await print({ misfire: "driver", protocol: PROTOCOL, library, can, timeoutMs, own });

  const questions = new Questions(print);
  const session = new Session(makeClient, questions);
  let wasAsked = false;
  for await (const line of process.stdin.isTTY ? [] : createInterface({ input: process.stdin })) {
    const command: Command = JSON.parse(line);
    wasAsked = true;
    if (command.do === "reply") questions.take(command);
    else
      session
        .answer(command)
        .then((answer) => print({ misfire: "answer", id: command.id, ...answer }));
  }
  if (!wasAsked) {
    console.error(
      'This is a driver, which Misfire gives commands. Run "misfire sweep -- COMMAND".',
    );
    process.exit(2);
  }
  await comesToRest(LAST_WORDS_MS);
  process.exit(0);
}

/** Resolves once the pipe has taken the line, since an exit drops the rest. */
function print(line: Hello | Answer | Question | Crash): Promise<unknown> {
  const text = `${jsonLine(line)}\n`;
  return new Promise((flushed) => process.stdout.write(text, flushed));
}

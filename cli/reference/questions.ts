import { createInterface } from "node:readline";
import type { ElicitRequest, ElicitResult } from "@modelcontextprotocol/client";
import { inert } from "../terminal.ts";

type Field = { type?: string; title?: string };

/** Puts a server's questions to the person at the terminal. The end of input cancels. */
export class TerminalQuestions {
  #lines: AsyncIterator<string> | undefined;

  async elicit(request: ElicitRequest["params"]): Promise<ElicitResult> {
    console.error(inert(`\nThe server asks: ${request.message}`));
    if (request.mode === "url")
      console.error(inert(`Accept, and open this page yourself: ${request.url}`));

    let action: ElicitResult["action"] | undefined;
    while (!action) {
      const choice = (await this.#ask("[a]ccept, [d]ecline or [c]ancel?")) ?? "cancel";
      if (/^(a|accept|y|yes)$/i.test(choice)) action = "accept";
      else if (/^(d|decline|n|no)$/i.test(choice)) action = "decline";
      else if (/^(c|cancel)$/i.test(choice)) action = "cancel";
    }
    if (action !== "accept" || request.mode === "url") return { action };

    const content: NonNullable<ElicitResult["content"]> = {};
    for (const [name, field] of Object.entries<Field>(request.requestedSchema.properties)) {
      const text = await this.#ask(`${field.title ?? name}:`);
      if (text === undefined) return { action: "cancel" };
      if (text !== "") content[name] = typed(text, field);
    }
    return { action, content };
  }

  close(): void {
    if (this.#lines) process.stdin.destroy();
  }

  /** Lines are queued, so that answers piped in ahead of their questions are not lost. */
  async #ask(question: string): Promise<string | undefined> {
    this.#lines ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
    process.stderr.write(`${inert(question)} `);
    const { done, value } = await this.#lines.next();
    if (done || !process.stdin.isTTY) console.error();
    return done ? undefined : value.trim();
  }
}

function typed(text: string, { type }: Field) {
  if (type === "boolean") return /^(y|yes|true)$/i.test(text);
  if (type === "array") return text.split(/\s*,\s*/);
  return type === "number" || type === "integer" ? Number(text) : text;
}

import { nearMiss } from "../../suggest.ts";
import { show } from "../../validate.ts";
import { exampleOf } from "../example.ts";
import type { Ask } from "../question.ts";
import type { When } from "../schema.ts";
import { type Setup, type Tool, toolSchema } from "../setup.ts";
import { hasPlaceholder } from "../template.ts";
import { warnOfPlaceholders } from "./placeholders.ts";
import { whyAbsent } from "./pointers.ts";
import { ignored, meets, type Reading, type Warnings } from "./reading.ts";

const PATH = "script.server";
/** The fields that say how a tool behaves. A slip in one would be listed, and do nothing. */
const BEHAVIOUR = [
  "result",
  "options",
  "idempotencyKey",
  "ignoreArguments",
  "inputSchema",
  "outputSchema",
];

export function* warnOfServer({ setup, writtenSetup }: Reading): Warnings {
  if (!setup.sessions) {
    const server = { path: PATH, written: writtenSetup };
    yield* ignored(server, ["unknownSessionStatus"], 'add "sessions": true.');
  }
  if (setup.ask) yield* doubtQuestion(setup.ask, `${PATH}.ask`, setup);
  yield* warnOfPlaceholders(setup.fields, `${PATH}.fields`);
  for (const list of ["tools", "extraTools"] as const) {
    for (const [index, tool] of (setup[list] ?? []).entries()) {
      const path = `${PATH}.${list}.${index}`;
      yield* warnOfTool(tool, path);
      if (list === "tools" && setup.verbatimTools) continue;
      yield* warnOfPlaceholders(tool.inputSchema, `${path}.inputSchema`);
    }
  }
}

function* warnOfTool(tool: Tool, path: string): Warnings {
  const place = { path, written: tool };
  if (tool.use)
    yield* ignored(
      place,
      ["result", "idempotencyKey"],
      "the code in `use` answers every call. Remove one of them.",
    );
  else yield* ignored(place, ["options"], "only the code in `use` takes it.");
  yield* warnOfPlaceholders(tool.result, `${path}.result`);

  for (const key of Object.keys(tool).filter((key) => !Object.hasOwn(toolSchema.shape, key))) {
    const meant = nearMiss(key, BEHAVIOUR);
    if (!meant) continue;
    const message = `It is listed as a field of the tool, and does nothing. Did you mean ${show(meant)}?`;
    yield { path: `${path}.${key}`, message };
  }
  const { idempotencyKey, ignoreArguments = [] } = tool;
  const pointers = ignoreArguments.map((pointer, index) => [`ignoreArguments.${index}`, pointer]);
  for (const [field, pointer] of [["idempotencyKey", idempotencyKey], ...pointers]) {
    const reason = pointer !== undefined && whyAbsent(pointer, "tools/call", [tool]);
    if (reason) yield { path: `${path}.${field}`, message: `It points at nothing. ${reason}` };
  }
  if (tool.outputSchema && !tool.result && exampleOf(tool.outputSchema) === undefined) {
    const message = `No value could be made that fits it, so a client may reject a call of ${show(tool.name)}. Give the tool a "result" with structuredContent.`;
    yield { path: `${path}.outputSchema`, message };
  }
}

export function* doubtQuestion(question: Ask, path: string, setup: Setup, when?: When): Warnings {
  if (!meets("modern", setup, when) && meets("legacy", setup, when)) {
    if (question.kind === "state") {
      yield { path, message: "Only a modern client can come back with state, and none gets here." };
    } else if (!setup.sessions && !setup.sse) {
      const message =
        'A legacy client can be asked only in a session. Add "sessions": true to the server.';
      yield { path, message };
    }
  }
  if ("message" in question && hasPlaceholder(question.message)) {
    const message = "Placeholders do not work in a question, which is sent as it is.";
    yield { path: `${path}.message`, message };
  }
}

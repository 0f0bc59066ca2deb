import { asObject, type JsonObject } from "../../../core/json.ts";
import { nearMiss } from "../../../core/suggest.ts";
import { show } from "../../../core/validate.ts";
import { exampleOf } from "../example.ts";
import type { Ask } from "../question.ts";
import type { When } from "../schema.ts";
import { type Setup, type Tool, toolSchema } from "../setup.ts";
import type { TasksSetup } from "../tasks-setup.ts";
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
  const { ask, tasks } = asObject(writtenSetup);
  if (setup.ask)
    yield* doubtQuestion({ path: `${PATH}.ask`, question: setup.ask, written: ask }, setup);
  if (setup.tasks) yield* warnOfTasks(setup.tasks, asObject(tasks), setup);
  if (setup.cache && !meets("modern", setup))
    yield { path: `${PATH}.cache`, message: "Only 2026-07-28 has it, and that is not served." };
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

function* warnOfTasks(tasks: TasksSetup, written: JsonObject, setup: Setup): Warnings {
  const path = `${PATH}.tasks`;
  if (setup.upstream)
    yield { path, message: "It is ignored: the calls of an upstream do not become tasks." };
  if (tasks.workMs === "forever") yield* ignored({ path, written }, ["error"], "no task ends.");
  yield* doubtEach(tasks.questions, `${path}.questions`, written.questions, setup);
}

function* doubtEach(questions: Ask[], path: string, written: unknown, setup: Setup, when?: When) {
  for (const [index, question] of questions.entries()) {
    const place = { path: `${path}.${index}`, written: asObject([written].flat()[index]) };
    yield* ignored(place, ["stateless"], "only a question that is put alone takes it.");
    yield* doubtQuestion({ ...place, question }, setup, when);
  }
}

interface ReadQuestion {
  path: string;
  question: Ask;
  written: unknown;
}

export function* doubtQuestion(read: ReadQuestion, setup: Setup, when?: When): Warnings {
  const { path, question } = read;
  const written = asObject(read.written);
  if (question.kind === "several")
    return yield* doubtEach(
      question.questions,
      `${path}.questions`,
      written.questions,
      setup,
      when,
    );
  if (question.kind === "form" && question.schema)
    yield* ignored(
      { path, written },
      ["title", "maxLength", "required"],
      "the form is its schema.",
    );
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

import { asObject } from "../../../core/json.ts";
import { show, unknownName } from "../../../core/validate.ts";
import { isBodiless } from "../../protocol/answer.ts";
import { REQUESTS } from "../effects/inject.ts";
import { SSE_FIELDS } from "../framing.ts";
import { tokensOf } from "../pointer.ts";
import type { When } from "../schema.ts";
import { mayBeListed, namesOf } from "./names.ts";
import {
  ignored,
  mayMatchCalls,
  meets,
  type ParsedEffect,
  type ReadEffect,
  type Reading,
  type Warnings,
} from "./reading.ts";
import { doubtQuestion } from "./server.ts";

type Of<Name> = ReadEffect<Extract<ParsedEffect, { effect: Name }>>;

interface Context extends Reading {
  when: When;
  /** The effects that apply whenever this one does. */
  companions: ParsedEffect[];
}

/** Fields that an effect ignores, and effects that need something which the script lacks. */
export function* warnOfEffect({ effect, ...place }: ReadEffect, context: Context): Warnings {
  const { path } = place;
  const { setup, when } = context;
  if (setup.sse && !when.auth && when.method !== "listen" && !when.method.startsWith("oauth/")) {
    const reason = "on HTTP+SSE every POST gets 202, and its answer comes as an event.";
    yield* ignored(place, ["status", "headers", "encoding", "keepAliveMs"], reason);
  }
  switch (effect.effect) {
    case "reply":
    case "error":
      if (isBodiless(effect.status)) {
        const fields =
          effect.effect === "reply" && !effect.body ? [] : ["body", "code", "message", "data"];
        yield* ignored(place, fields, `a ${effect.status} has no body. Give another status.`);
      }
      return;
    case "edit":
      return yield* warnOfEdit({ ...place, effect }, context);
    case "inject":
      return yield* warnOfInject({ ...place, effect }, context);
    case "frame":
      return yield* warnOfFrame({ ...place, effect }, context);
    case "change":
      return yield* warnOfChange({ ...place, effect }, context);
    case "process":
      return yield* warnOfProcess({ ...place, effect });
    case "ask":
      if (mayMatchCalls(context.when)) {
        return yield* doubtQuestion(
          {
            path: `${path}.question`,
            question: effect.question,
            written: Reflect.get(place.written, "question"),
          },
          context.setup,
          context.when,
        );
      }
      yield { path, message: 'Nothing is asked, since only a tool asks. Match "tools/call".' };
  }
}

/** Members that a person may take for the root of a message. */
const OF_A_RESULT =
  /^(content|structuredContent|isError|resultType|tools|nextCursor|contents|messages|capabilities|protocolVersion)$/;
const OF_PARAMS = /^(name|arguments|cursor|uri|_meta|protocolVersion|capabilities)$/;

function* warnOfEdit(edit: Of<"edit">, { when }: Context): Warnings {
  const { path, effect } = edit;
  const { on, set, remove, fields, status, headers } = effect;
  const pointers = [
    ...Object.keys(set).map((pointer) => ({ pointer, at: `set.${pointer}` })),
    ...remove.map((pointer, index) => ({ pointer, at: `remove.${index}` })),
  ];
  if (pointers.length + Object.keys({ ...fields, ...headers }).length === 0 && !status) {
    yield { path, message: "It changes nothing. Give set, remove, fields, status or headers." };
  }
  if (on === "request") {
    yield* ignored(
      edit,
      ["fields", "status", "headers"],
      "only a response has it. Use a second edit.",
    );
  } else if (!mayMatchCalls(when)) {
    yield* ignored(edit, ["fields"], "only a tool's result takes it. Use set.");
  }
  if (when.method.startsWith("oauth/") || when.auth) return;
  const [root, members] = on === "request" ? ["/params", OF_PARAMS] : ["/result", OF_A_RESULT];
  for (const { pointer, at } of pointers) {
    if (!members.test(tokensOf(pointer)[0] ?? "")) continue;
    const message = `A pointer starts at the whole message. Did you mean ${show(root + pointer)}?`;
    yield { path: `${path}.${at}`, message };
  }
}

function* warnOfInject(inject: Of<"inject">, { setup, when }: Context): Warnings {
  const { path, effect } = inject;
  if (!effect.awaitReply) yield* ignored(inject, ["replyTimeoutMs"], 'add "awaitReply": true.');
  if (effect.on === "listen" && !setup.sessions && !setup.sse && meets("legacy", setup, when)) {
    const message =
      'With no sessions, a legacy client has no listening stream. Add "sessions": true to the server, or "era": "modern" to the rule.';
    yield { path: `${path}.on`, message };
  }
  if (effect.force) return;
  const { id, method, params } = asObject(effect.message);
  const isRequest =
    method !== undefined &&
    (id !== undefined || effect.awaitReply || REQUESTS.test(String(method)));
  const modernOnly = !meets("legacy", setup, effect.on === "listen" ? undefined : when);
  const reason =
    (method === "notifications/progress" &&
      asObject(params).progressToken === undefined &&
      'it has no token. Add "progressToken": "{{progressToken}}" to its params') ||
    (isRequest && modernOnly && "a modern server sends no requests. Use an ask effect");
  if (reason) {
    yield {
      path: `${path}.message`,
      message: `It is held back, since ${reason}, or "force": true.`,
    };
  }
}

function* warnOfFrame(frame: Of<"frame">, { companions, rules, when }: Context): Warnings {
  const { path, effect } = frame;
  if (Object.keys(effect).length === 1) {
    yield { path, message: 'It changes nothing. Give a field, such as "as": "sse".' };
  }
  const streams =
    ["listen", "resume", "subscriptions/listen"].includes(when.method) ||
    companions.some((it) => it.effect === "inject" && it.on === "response");
  const frames = companions.filter((it) => it.effect === "frame");
  if (streams && effect.as === "json") {
    yield* ignored(frame, ["as"], "this response is a stream of several messages.");
  } else if (!streams && frames.findLast((it) => it.as)?.as === "json") {
    yield* ignored(frame, SSE_FIELDS, 'only a stream has it. Remove "as": "json".');
  }
  if (!frames.some((it) => it.keepAliveMs))
    yield* ignored(frame, ["keepAliveEvent"], "say how often, with keepAliveMs.");
  const all = rules.flatMap(({ effects }) => effects.map((it) => it.effect));
  const chunked = all.some((it) => it.effect === "frame" && (it.chunkBytes || it.splitCharacters));
  if (effect.chunkDelayMs && !chunked) {
    const message = "It pauses only between chunks of 64 KiB. Add chunkBytes.";
    yield { path: `${path}.chunkDelayMs`, message };
  }
}

function* warnOfProcess(process: Of<"process">): Warnings {
  const { stdout, stderr, ignore, exit } = process.effect;
  if (ignore.length === 0) yield* ignored(process, ["forMs"], 'say what to "ignore".');
  if (exit !== undefined) yield* ignored(process, ["ignore"], "the process exits at once.");
  if (stdout + stderr === "" && ignore.length === 0 && exit === undefined) {
    yield { path: process.path, message: "It does nothing. Give stdout, stderr, ignore or exit." };
  }
}

function* warnOfChange(change: Of<"change">, context: Context): Warnings {
  const { what, name } = change.effect;
  const { oauth, sessions } = context.setup;
  const lacking =
    (what === "expire_tokens" && !oauth && 'tokens. Add "oauth": {}') ||
    (what === "forget_clients" && !oauth && 'OAuth clients. Add "oauth": {}') ||
    (what === "move_issuer" && !oauth && 'issuer. Add "oauth": {}') ||
    (what === "forget_sessions" && !sessions && 'sessions. Add "sessions": true');
  if (lacking) {
    const message = `It has no effect, since the run has no ${lacking} to the server.`;
    yield { path: `${change.path}.what`, message };
  }
  if (what !== "add_tool") yield* ignored(change, ["inputSchema"], "only add_tool takes it.");
  if (!what.endsWith("_tool")) {
    return yield* ignored(
      change,
      ["name", "newName", "afterMs", "notify"],
      "only a change of a tool takes it.",
    );
  }
  if (what !== "rename_tool") yield* ignored(change, ["newName"], "only rename_tool takes it.");
  if (what !== "add_tool" && name !== undefined && !mayBeListed(name, "tools", context)) {
    const message = `The list will not change. ${unknownName("tool", name, namesOf("tools", context))}`;
    yield { path: `${change.path}.name`, message };
  }
}

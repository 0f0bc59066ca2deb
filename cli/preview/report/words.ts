/** The tables and sentences that a preview's reports share. They are plain text, and some of it is the server's. */

import { groupBy } from "../../../core/group.ts";
import { figure } from "../../../core/limits.ts";
import { quoted } from "../../../findings/words.ts";
import { describeFindings, listSome } from "../../report/words.ts";
import { clip, some } from "../../terminal.ts";
import type { Change } from "../compare/changes.ts";
import { gapsIn, keptOf } from "../compare/passage.ts";
import type { Size } from "../size.ts";
import type { ResultView, ToolView, View } from "../view.ts";
import type { Preview } from "./model.ts";

const MAX_NAMES = 3;
const MAX_VALUE_CHARACTERS = 70;

export const titleOf = ({ name, version }: View) => [name, version].filter(Boolean).join(" ");

export const describeSize = ({ bytes, tokens }: Size) =>
  `${figure(bytes)} bytes, about ${figure(tokens)} tokens`;

/** In a word, the worst that an agent does to a tool. */
export function stateOf({ offer, changes, schemaLosses, isRefused }: ToolView): string {
  if (!offer) return "missing";
  if (isRefused) return "refused";
  const has = (kind: Change["kind"]) => changes.some((change) => change.kind === kind);
  if (has("cut")) return "cut";
  if (schemaLosses.length > 0) return "reduced";
  if (has("renamed")) return "renamed";
  return changes.length > 0 ? "changed" : "same";
}

export const LEGEND =
  '"refused": the model\'s API would reject the request. "reduced": the model is told less about the arguments. "changed": it differs, and we found nothing lost.';

/** The names of all the tools, the largest first. An agent may have been given one that came later. */
export const toolNames = ({ server, views }: Preview): string[] => [
  ...new Set([
    ...server.size.tools.map(({ name }) => name),
    ...views.flatMap(({ tools }) => tools.map(({ listed }) => listed.name)),
  ]),
];

export const toolIn = ({ tools }: View, name: string) =>
  tools.find(({ listed }) => listed.name === name);

export function stateOfInstructions({ instructions }: View): string {
  if (!instructions?.gap) return "same";
  return instructions.told ? "cut" : "missing";
}

/** The table of tools by agents, with its head. */
export function overview(preview: Preview): string[][] {
  const { server, views } = preview;
  const sizes = (size: Size | undefined) =>
    size ? [figure(size.bytes), figure(size.tokens)] : ["", ""];
  const rows = toolNames(preview).map((name) => [
    name,
    ...sizes(server.size.tools.find((each) => each.name === name)),
    ...views.map((view) => toolIn(view, name)).map((tool) => (tool ? stateOf(tool) : "")),
  ]);
  const instructions = [
    "(instructions)",
    ...sizes(server.size.instructions),
    ...views.map(stateOfInstructions),
  ];
  return [
    ["Tool", "Bytes", "Tokens", ...views.map(({ name }) => name)],
    ...rows,
    ...(server.instructions ? [instructions] : []),
    ["(all)", ...sizes(server.size), ...views.map(({ size }) => `${figure(size.tokens)} tokens`)],
  ];
}

const REACHED_BY = {
  list: "",
  search: " It has to look them up with a tool search.",
  code: " It looks them up and calls them from a script, and gets each schema as a TypeScript type.",
};

/** How the model reaches the tools, and what they cost. */
export function describeView(view: View): string {
  const { tools, reachedBy, api, model, size } = view;
  const offered = tools.filter(({ offer }) => offer);
  const plain = offered.find(({ changes }) => !changes.some(({ kind }) => kind === "renamed"));
  const { offer } = plain ?? offered[0] ?? {};
  const example = offer ? `, under names such as ${offer.name}` : "";
  const when = reachedBy === "list" ? "" : "Once all are looked up, ";
  const largest = size.tools
    .slice(0, 3)
    .map(({ name, bytes }) => `${name} (${figure(bytes)} bytes)`);
  return [
    `The model reaches ${offered.length} of ${some(tools.length, "tool")}${example}.${REACHED_BY[reachedBy]}`,
    `${when}${when ? "it" : "It"} gets ${describeSize(size)}.`,
    largest.length > 1 && `The largest are ${largest.join(", ")}.`,
    `The agent asked for the model "${model}", through the ${api} API.`,
  ]
    .filter(Boolean)
    .join(" ");
}

const shown = (value: unknown) => clip(JSON.stringify(value), MAX_VALUE_CHARACTERS);

/** Such as `edits[].oldText.maxLength`, for /inputSchema/properties/edits/items/properties/oldText/maxLength. */
function placeOf(path: string): string {
  if (path === "/description") return "the description";
  const [, , ...keys] = path.split("/");
  const place = `/${keys.join("/")}`
    .replace(/\/properties(\/[^/]*)|\/items(?=\/)/g, (_, name) => name ?? "[]")
    .slice(1)
    .replaceAll("/", ".")
    .replaceAll("~1", "/")
    .replaceAll("~0", "~");
  if (!place) return "the schema";
  return keys.at(-2) === "properties"
    ? `the argument ${place}`
    : keys.length === 1
      ? `the schema's ${place}`
      : place;
}

const describeCut = (sent: string, from: number, kept: number) =>
  `to ${figure(kept)} of ${figure(sent.length)} characters, before ${quoted(clip(sent.slice(from), MAX_VALUE_CHARACTERS))}`;

/** Where only punctuation is replaced, the words are the same for every tool, and so are given once. */
function describeRenaming(name: string, offered: string): string {
  const marks = [...new Set(name.match(/\W/g))].map(shown).join(" and ");
  return offered.endsWith(name.replace(/\W/g, "_"))
    ? `replaced ${marks} in the name with "_"`
    : `renamed to ${offered}`;
}

export function describeChange({ kind, path, before, after }: Change): string {
  if (kind === "renamed") return describeRenaming(`${before}`, `${after}`);
  if (path === "")
    return kind === "cut" ? "its definition is too long for the search's answer" : "not offered";
  const place = placeOf(path);
  if (kind === "removed") return `removed ${place}: ${shown(before)}`;
  if (before === undefined) return `added ${place}: ${shown(after)}`;
  if (typeof before === "string" && typeof after === "string") {
    if (kind === "added") return `added to ${place}: ${shown(after.replace(before, "…"))}`;
    const gap = gapsIn(after)(before);
    if (kind === "cut" && gap)
      return `cut ${place} ${describeCut(before, gap.from, keptOf(before, gap))}`;
  }
  return `changed ${place} from ${shown(before)} to ${shown(after)}`;
}

export function describeInstructions({ instructions }: View): string | undefined {
  if (!instructions) return undefined;
  const { sent, told, gap, comesWithTools } = instructions;
  if (gap) return told ? `cut ${describeCut(sent, gap.from, told.length)}` : "not passed on";
  return comesWithTools ? "repeated in the description of every tool" : undefined;
}

/** An agent's differences. Those that it makes to several tools alike are given once. */
export function differencesOf(view: View): { subject: string; changes: string[] }[] {
  const pairs = view.tools.flatMap(({ listed: { name }, changes }) =>
    changes.map((change) => ({ name, text: describeChange(change) })),
  );
  const offered = view.tools.filter(({ offer }) => offer).length;
  const commonFirst = [...groupBy(pairs, ({ text }) => text)].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const changes = commonFirst.map(([text, alike]) => {
    const names = alike.map(({ name }) => name);
    if (names.length <= MAX_NAMES) return { text, subject: names.join(", ") };
    const isOfAll = names.length === offered && text !== "not offered";
    return {
      text,
      subject: isOfAll ? "Every tool" : `${names.length} tools: ${listSome(names, 2)}`,
    };
  });
  const instructions = describeInstructions(view);
  return [
    ...(instructions ? [{ subject: "Instructions", changes: [instructions] }] : []),
    ...[...groupBy(changes, ({ subject }) => subject)].map(([subject, alike]) => ({
      subject,
      changes: alike.map(({ text }) => text),
    })),
  ];
}

/** The two sides of a call, each cut to `length`. */
export const sidesOf = ({ sent, told, flagged }: ResultView, length: number) => ({
  sent: sent ? clip(JSON.stringify(sent), length) : "Nothing: the call did not reach it.",
  told:
    told === undefined
      ? "Nothing: it cannot reach the tool."
      : `${flagged ? "(marked as an error) " : ""}${clip(told, length)}`,
});

export const describeFailures = ({ failures }: Preview) =>
  failures.map(({ name, message }) => `${name} could not be previewed. ${message}`);

/** "No findings" alone would pass for a verdict on agents that have told the model nothing. */
export function headlineOf(preview: Preview): string {
  const { views, failures, findings } = preview;
  const failed = `${some(failures.length, "agent")} could not be previewed`;
  if (failures.length > 0)
    return findings.length > 0 ? `${describeFindings(preview)}, and ${failed}` : failed;
  return `${describeFindings(preview)}${views.length > 0 ? "" : ", with no agent run"}`;
}

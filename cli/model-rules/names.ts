/** Rules on the names of tools, and on their number. */

import { groupBy } from "../../core/group.ts";
import { documented, OPENAI, type Rule, reported } from "./rule.ts";

const GEMINI_DOCS = documented(["gemini"], "@google/genai", "3.6.1");

const nameMatches =
  (pattern: RegExp): Rule["check"] =>
  ({ tools }) =>
    tools
      .filter(({ name }) => !pattern.test(name))
      .map(({ name }) => ({ tool: name, path: "/name", detail: `A tool is named "${name}".` }));

const nameFits =
  (limit: number): Rule["check"] =>
  ({ tools }) =>
    tools
      .filter(({ name }) => name.length > limit)
      .map(({ name }) => ({
        tool: name,
        path: "/name",
        detail: `The name ${name} has ${name.length} characters.`,
      }));

const countFits =
  (limit: number): Rule["check"] =>
  ({ tools }) =>
    tools.length > limit ? [{ detail: `There are ${tools.length} tools.` }] : [];

const SHORTEN = "Shorten the name. Leave room for the server's name, which agents put before it.";
const OFFER_FEWER =
  "Offer fewer tools, or let users turn groups of them off. The agent's own tools count too.";

export const NAME_RULES: Rule[] = [
  {
    id: "name_characters",
    refuses: "a tool's name with anything but letters, digits, _ and -",
    remedy: "Rename the tool with only ASCII letters, digits, _ and -.",
    sources: [
      documented(OPENAI, "openai", "7.79.0"),
      reported(["messages"], "whoz-oss/coday/pull/1239", "2026-08-19"),
    ],
    check: nameMatches(/^[\w-]+$/),
  },
  {
    id: "name_form",
    refuses:
      "a tool's name that does not start with a letter or _, or has anything but letters, digits and _ - . :",
    remedy: "Start the name with a letter, and use only ASCII letters, digits, _ and -.",
    sources: [GEMINI_DOCS],
    check: nameMatches(/^[A-Za-z_][\w.:-]*$/),
  },
  {
    id: "name_over_64",
    refuses: "a tool's name of more than 64 characters",
    remedy: SHORTEN,
    sources: [documented(["chat"], "openai", "7.79.0")],
    check: nameFits(64),
  },
  {
    id: "name_over_128",
    refuses: "a tool's name of more than 128 characters",
    remedy: SHORTEN,
    sources: [
      reported(["responses"], "openai/codex/issues/1289", "2026-09-17"),
      reported(["messages"], "anthropics/claude-code/issues/96152", "2026-09-22"),
      GEMINI_DOCS,
    ],
    check: nameFits(128),
  },
  {
    id: "name_twice",
    refuses: "two tools with the same name",
    remedy:
      "Give each tool its own name. Names that differ only in punctuation, or only after many characters, can become the same in an agent.",
    sources: [reported(["messages"], "anthropics/claude-code/issues/10761", "2025-10-31")],
    check: ({ tools }) =>
      [...groupBy(tools, ({ name }) => name)]
        .filter(([, alike]) => alike.length > 1)
        .map(([name, { length }]) => ({
          tool: name,
          path: "/name",
          detail: `${length} tools are named ${name}.`,
        })),
  },
  {
    id: "tools_over_128",
    refuses: "more than 128 tools",
    remedy: OFFER_FEWER,
    sources: [reported(["chat"], "zed-industries/zed/issues/42393", "2025-11-10")],
    check: countFits(128),
  },
  {
    id: "tools_over_512",
    refuses: "more than 512 tools",
    remedy: OFFER_FEWER,
    sources: [GEMINI_DOCS],
    check: countFits(512),
  },
];

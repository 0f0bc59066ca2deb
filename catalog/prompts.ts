/** What a server offers a model's context beside tools and resources: prompts, and its instructions. */

import { call, pause } from "../core/plan.ts";
import { opened, scenario, wasRead } from "./define.ts";
import { accepts } from "./expect.ts";
import { failuresOf } from "./read-failures.ts";
import { BLOCK_NAMES, BLOCKS } from "./rich-content.ts";

const REVIEW = {
  name: "review",
  description: "Asks for a review.",
  arguments: [{ name: "topic", required: true }, { name: "limit" }, { name: "note" }],
  messages: [
    { role: "user", content: { type: "text", text: "Review this." } },
    { role: "assistant", content: { type: "text", text: "Show it to me." } },
  ],
};

const WITH_BLOCKS = {
  ...REVIEW,
  messages: [
    ...REVIEW.messages,
    ...BLOCK_NAMES.map((name) => ({ role: "user", content: BLOCKS[name].block })),
  ],
};

const get = (args: Record<string, string>) => ({
  do: "getPrompt" as const,
  name: REVIEW.name,
  arguments: args,
});

const INSTRUCTIONS = [
  "Call the tools of this server one at a time.",
  ...Array.from(
    { length: 100 },
    (_, n) => `Rule ${n + 1}: name the “source” of each figure that you quote.`,
  ),
  "This last line matters as much as the first.",
].join("\n");

export const promptScenarios = [
  scenario({
    id: "prompts.messages",
    title: "Prompts of other shapes",
    summary: "A prompt is something other than one user's text.",
    correctClient: "Passes on each message, and keeps its role and each other field.",
    legality: "legal",
    clause: "server/prompts#getting-a-prompt",
    expects: [],
    needs: "getPrompt",
    kinds: {
      conversation: {
        summary:
          "It has a message of each role. It is asked for twice, once with arguments that are empty or look like a number.",
        correctClient:
          "Sends each argument as it was given. Passes on each message, and keeps its role.",
        expects: [
          "sends_as_given",
          ...accepts(
            "fails_on_a_prompt_with_several_messages",
            "a prompt with several messages",
            "Take any number of messages, of either role.",
          ),
          "passes_content",
          "keeps_fields",
        ],
        steps: [
          get({ topic: "tea" }),
          pause(100),
          get({ topic: 'a "b" = é', limit: "007", note: "" }),
        ],
      },
      blocks: {
        summary: "Its messages have images, a sound, a link and an embedded resource.",
        expects: [
          ...accepts(
            "fails_on_a_prompt_that_is_not_text",
            "a prompt with content that is not text",
            "Look at the type of each message's content, and put a note in the place of one that cannot be passed on.",
          ),
          "passes_content",
          "keeps_fields",
        ],
        steps: [get({ topic: "tea" })],
      },
    },
    script: ({ kind }) => ({
      server: { extraPrompts: [kind === "blocks" ? WITH_BLOCKS : REVIEW] },
    }),
    reached: wasRead,
  }),
  failuresOf({
    id: "prompts.fails",
    title: "A prompt that cannot be fetched",
    server: { extraPrompts: [REVIEW] },
    request: get({ topic: "tea" }),
    clause: "server/prompts#error-handling",
    error: () => ({
      code: -32603,
      message: "The template could not be filled",
      data: { line: 12 },
    }),
  }),
  scenario({
    id: "instructions.long",
    title: "A server's instructions",
    summary: "The answer to initialize or server/discover has 6 KB of instructions.",
    correctClient: "Connects, and gives the application all of the instructions.",
    legality: "legal",
    clause: { modern: "server/discover", legacy: "basic/lifecycle#initialization" },
    expects: [
      "passes_instructions",
      ...accepts(
        "fails_on_instructions",
        "a server with instructions",
        "Take instructions of any length.",
      ),
    ],
    steps: [{ do: "instructions" }, call("first")],
    needs: "instructions",
    script: () => ({ server: { instructions: INSTRUCTIONS } }),
    reached: opened,
  }),
];

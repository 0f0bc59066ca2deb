/** What a preview can find, and what the server's author can do about each. */

import type { Finding } from "../../findings/finding.ts";

type Cause = Pick<Finding, "severity" | "title" | "why" | "remedy"> &
  Partial<Pick<Finding, "code">>;

/** Baselines hold these ids. The code is `lost_content` unless one is given. */
export const CAUSES = {
  tool_not_offered: {
    code: "lost_tools",
    severity: "high",
    title: "The model cannot reach some tools",
    why: "The tool does not exist for the model, and the user is seldom told.",
    remedy:
      "Agents drop a tool whose name or schema they cannot use, or whose name clashes with another's. Give it a short name of letters, digits and _, and an object schema with no tuples or unions. If your own recipe approves only some tools, list the others under unapproved.",
  },
  tool_not_approved: {
    code: "lost_tools",
    severity: "low",
    title: "Misfire's settings for the agent hide some tools",
    why: "This loss comes from the recipe by which Misfire starts the agent, and not from your server. The recipe runs the agent with nobody to ask, and the agent then hides the tools that need approval. Users who run it that way lose the tool too.",
    remedy:
      "Nothing has to change. If the agent has a tool of the same name, another name for yours avoids this.",
  },
  call_not_sent: {
    code: "lost_tools",
    severity: "medium",
    title: "The call never reached the server",
    why: "This may come from the recipe, if that does not approve the tool. Otherwise the agent rejected the arguments or the schema.",
    remedy: "Read what the model was told. Correct --arg, or approve the tool in the recipe.",
  },
  argument_lost: {
    severity: "high",
    title: "The model is not told of some arguments",
    why: "A model does not send an argument that it has never seen.",
    remedy:
      "List every argument under properties, with no union at the top of the schema. Keep schemas small and shallow, since agents simplify large ones.",
  },
  description_lost: {
    severity: "medium",
    title: "Descriptions are cut or left out",
    why: "The model chooses a tool, and fills in its arguments, without the missing words.",
    remedy:
      "Put what matters most first, and keep it shorter than the cut. Describe an argument on its own property and not on its type, and move long guides to a resource.",
  },
  instructions_cut: {
    severity: "medium",
    title: "The server's instructions are cut",
    why: "The model never sees the rules that come after the cut.",
    remedy: "Put what matters most first, and keep the instructions shorter than the cut.",
  },
  instructions_dropped: {
    severity: "medium",
    title: "The server's instructions do not reach the model",
    why: "The model knows only what the tools' descriptions say.",
    remedy: "Repeat the essential instructions in each tool's description.",
  },
  limit_lost: {
    severity: "low",
    title: "Limits, types or defaults of arguments are lost",
    why: "The model may send a value that your server rejects, and then has to try again.",
    remedy:
      'Say the limit in the argument\'s description too, as in "From 1 to 100. The default is 20."',
  },
  tool_renamed: {
    severity: "low",
    title: "Some tools get another name",
    why: "A description or an instruction that names the tool then points at nothing. The prefix comes from the recipe's name for the server, so with a longer one more names are shortened.",
    remedy: "Use only ASCII letters, digits and _, and at most 40 of them.",
  },
  result_refused: {
    severity: "high",
    title: "The model is told that a successful call failed",
    why: "The agent rejected the result. The model may call again, although the tool has already run.",
    remedy:
      "Read the error that the model was told. Return structuredContent that is an object and fits the outputSchema. An agent may also read a text as JSON, so put a bare number or list in an object or a sentence.",
  },
  result_blocks_joined: {
    severity: "medium",
    title: "The result's text blocks are joined with nothing between them",
    why: "Values run together, so that the blocks 1, 2 and 3 reach the model as 123.",
    remedy: "Return one text block, or end each block with a newline.",
  },
  result_cut: {
    severity: "medium",
    title: "The result is cut",
    why: "The model gets only a part, though the agent may say so, or save the rest in a file.",
    remedy: "Return less: put what matters first, and offer pages or a filter.",
  },
  result_text_dropped: {
    severity: "medium",
    title: "The result's text is dropped for its structured content",
    why: "The model never sees the words that only the text has. Misfire compares words, and cannot tell whether they state a fact or only label one.",
    remedy:
      "Put every fact of the text in structuredContent too. Then make the text that same JSON, as the specification advises.",
  },
  result_structure_dropped: {
    severity: "medium",
    title: "The result's structured content is dropped",
    why: "It has values that the text does not, and the model never sees those.",
    remedy: "Put the same facts in content and in structuredContent.",
  },
  result_block_dropped: {
    severity: "medium",
    title: "An image, a sound, a file or a link is not passed on",
    why: "The model cannot see it, though the agent may say so, or save it in a file.",
    remedy: "Say in a text block what it shows, or where it can be found.",
  },
  result_error_unmarked: {
    code: "false_success",
    severity: "low",
    title: "The model is not told that the result is an error",
    why: "The agent drops isError, so the model has only the text to go by.",
    remedy: 'Begin the text of an error with "Error:".',
  },
  base64_as_text: {
    severity: "medium",
    title: "Base64 reaches the model as text",
    why: "A model cannot see an image or a file in base64, and each few characters cost a token.",
    remedy:
      "Return an image only in an image block, and a file as a link. Keep base64 out of text and structuredContent.",
  },
} satisfies Record<string, Cause>;

export const textsOf = (cause: keyof typeof CAUSES): Cause => CAUSES[cause];

/** One thing that one agent lost. */
export interface Loss {
  cause: keyof typeof CAUSES;
  /** It reads on from the agent's name. */
  detail: string;
}

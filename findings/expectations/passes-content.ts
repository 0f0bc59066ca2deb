import { asObject } from "../../core/json.ts";
import type { Marker } from "../../core/marker.ts";
import { call, pause } from "../../core/plan.ts";
import { answersOf, hasAnotherAnswer, lostParts, MIXES_UP_ANSWERS, UNMARKED } from "../content.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { isFaulted, type Row, shows } from "../rows.ts";
import type { Script } from "../run.ts";
import { passesOnHandle } from "../tasks.ts";
import { showsStructure } from "../tools.ts";
import {
  callsOf,
  hasDelivered,
  hasFailed,
  resultText,
  type Step,
  type Transcript,
} from "../transcript.ts";
import { ownWords, quoted } from "../words.ts";

const LOSS = {
  severity: "high",
  why: "The application and the model get part of the answer, and take it for the whole.",
} as const;

const DROPS_BLOCKS: FindingText = {
  ...LOSS,
  cause: "drops_blocks",
  title: "Drops content that is not text",
  remedy: "Pass on every block, or put a note in the place of each one that is left out.",
};

const DROPS_TEXT: FindingText = {
  ...LOSS,
  cause: "drops_text",
  title: "Drops text, or cuts it short",
  remedy: "Pass on all the text blocks whole, or say in the result that it was cut.",
};

const DROPS_STRUCTURED: FindingText = {
  ...LOSS,
  cause: "drops_structured",
  title: "Drops structured content",
  remedy: "When no text block repeats structuredContent, pass that on.",
};

const DROPS_OTHERS: Partial<Record<Step["do"], FindingText>> = {
  readResource: {
    ...LOSS,
    cause: "drops_resource_contents",
    title: "Drops part of a resource",
    remedy: "Pass on every item of contents whole, whether it has a text or a blob.",
  },
  getPrompt: {
    ...LOSS,
    cause: "drops_prompt_messages",
    title: "Drops part of a prompt",
    remedy: "Pass on every message, or put a note in the place of content that is left out.",
  },
};

const PARTS: Record<Marker["part"], string> = {
  text: "all or the end of a text",
  image: "an image",
  audio: "a sound",
  resource_link: "a resource link",
  resource: "an embedded resource",
  blob: "a file",
  structured: "the structured content",
  error: "an error's message",
};

export const passesContent: Expectation = {
  says: "Passes on every part of a result, or says what it left out",
  code: "lost_content",
  holds: "always",
  // A healthy second call shows which words the client adds to every result.
  steps: [call("first"), pause(100), call("second")],
  needs: ["results", "markers"],
  check: (transcript, { listed }) =>
    callsOf(transcript).map((step) => {
      if (hasFailed(step)) return met();
      if (!hasDelivered(step)) return undefined;
      const mixUp = mixUpIn(transcript, step);
      if (mixUp) return broken(MIXES_UP_ANSWERS, mixUp, { step });
      return answersOf(step).map((row) => {
        if (row.markers.length > 0) return judgeAnswer(transcript, step, row);
        return listed ? unknown(UNMARKED) : undefined;
      });
    }),
};

function mixUpIn(transcript: Transcript, step: Step): string | undefined {
  const text = resultText(step);
  if (hasAnotherAnswer(transcript, step))
    return "The result that the client passed on has the marker of another call, and not its own.";
  const stray = strayTexts(transcript.run.script).find((each) => text.includes(each));
  return stray && !step.calls.some((row) => shows(text, row))
    ? `The client passed on ${quoted(stray)}, which came in a response with another id.`
    : undefined;
}

/** The texts of the results that the script sends beside a call's own. They have no markers. */
const strayTexts = ({ rules = [] }: Script): string[] =>
  rules
    .flatMap((rule) => rule.do)
    .flatMap(({ message }) => asObject(asObject(message).result).content)
    .map((block) => asObject(block).text)
    .filter((text) => typeof text === "string");

function judgeAnswer(transcript: Transcript, step: Step, row: Row) {
  const text = resultText(step);
  const lost = lostParts(row, text);
  if (lost.length === 0 || passesOnHandle(row, text)) return met();
  // A user's own structured content has no marker, and may say all that the text does.
  const onlyText = lost.every((part) => part === "text") && !shows(text, row);
  if (onlyText && showsStructure(text, transcript.run, row.name)) return met();

  const markers = row.markers.map(({ word }) => word);
  const usual = [transcript.usual, step.call?.arguments, wholeResults(transcript), markers];
  const added = ownWords(step.result, transcript.run, usual).filter(
    (it) => !markers.some((word) => it.includes(word)),
  );
  if (added.length > 0) {
    return unknown(
      `Part of the result did not arrive, and the client added words of its own, ${quoted(added.join(", "))}. If they tell of the loss, there is nothing to fix.`,
    );
  }
  const parts = new Intl.ListFormat("en").format(new Set(lost.map((part) => PARTS[part])));
  const isBlock = lost.some((part) => part !== "text" && part !== "structured");
  const ofTool = isBlock ? DROPS_BLOCKS : lost.includes("text") ? DROPS_TEXT : DROPS_STRUCTURED;
  return broken(
    DROPS_OTHERS[step.do] ?? ofTool,
    `The client reported a success, and left out ${parts} without saying so.`,
    { step },
  );
}

/** The healthy results that arrived whole. */
const wholeResults = (transcript: Transcript): unknown[] =>
  callsOf(transcript)
    .filter(hasDelivered)
    .filter((step) =>
      step.calls.every((row) => !isFaulted(row) && lostParts(row, resultText(step)).length === 0),
    )
    .map(({ result }) => result);

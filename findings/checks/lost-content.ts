import {
  type Check,
  type Defect,
  type Doubt,
  NEEDS_MARKERS,
  type Seen,
  type Verdict,
} from "../check.ts";
import { isCall, isFaulted, type Marker, type Row } from "../rows.ts";
import { isCallStep } from "../steps.ts";
import { passesOnHandle } from "../tasks.ts";
import { ownWords, quoted, textOf, unescaped, wordsIn } from "../words.ts";

/** A sound result, and what the client made of it when it reported a success. */
interface Delivery {
  row: Row;
  /** The results of the same step, or the command's output. */
  passedOn: unknown;
  text: string;
  /** What the client was asked to send, and what it makes of other results. */
  usual: unknown;
  /** Calls of other steps, whose answers do not belong here. */
  others: Row[];
}

const isSound = (row: Row) => isCall(row) && row.outcome === "result" && !row.cancelled;
const shows = (text: string, { markers }: Row) => markers.some(({ word }) => text.includes(word));

/** A client may have thrown a result away and asked again, so an earlier one counts if it shows. */
const answersIn = (rows: Row[], text: string) =>
  rows.filter(isSound).filter((row, index, all) => index === all.length - 1 || shows(text, row));

function deliveries({ driver, command, rows }: Seen): Delivery[] | Doubt {
  if (command?.output !== undefined) {
    const { output: text, exit, control } = command;
    const answers = exit === 0 ? answersIn(rows, text) : [];
    return answers.map((row) => ({
      row,
      passedOn: text,
      text,
      usual: control?.output,
      others: [],
    }));
  }
  const calling = driver?.steps.filter(isCallStep) ?? [];
  const succeeded = calling.filter(({ reports }) =>
    reports.every((it) => it.outcome === "success"),
  );
  const results = succeeded.map(({ reports }) => reports.map(({ result }) => result));
  if (!driver || (results.length > 0 && results.flat().every((result) => result == null))) {
    return {
      doubt:
        "What the client passed on is not known. Have the command print its result, or the driver's call return it.",
    };
  }
  const whole = succeeded.map(({ calls, reports }) =>
    calls.every((row) => !isFaulted(row) && lostParts(row, textOf(reports)).length === 0),
  );
  const unbent = results.filter((_, index) => whole[index]);
  // A row that shows in a step with none of its own was laid beside the wrong step.
  const rowless = textOf(
    succeeded.flatMap(({ calls, reports }) => (calls.length > 0 ? [] : reports)),
  );
  return succeeded.flatMap((step, index) => {
    const text = textOf(step.reports);

    const usual = [
      step.planned.do === "call" && step.planned.calls.map((it) => it.arguments),
      unbent,
    ];
    const others = calling.flatMap((other) => (other === step ? [] : other.calls));
    const own = answersIn(step.calls, text).filter((row) => !shows(rowless, row));
    return own.map((row) => ({
      row,
      passedOn: results[index],
      text,
      usual,
      others,
    }));
  });
}

function judgeDeliveries(seen: Seen, judge: (delivery: Delivery) => Verdict): Verdict[] {
  const all = deliveries(seen);
  if (!Array.isArray(all)) return [all];
  return all.map((each) => (each.row.markers.length > 0 ? judge(each) : NEEDS_MARKERS));
}

/** The parts whose markers did not arrive, less those that arrived in another form. */
function lostParts({ markers }: Row, text: string): Marker["part"][] {
  const arrived = markers.filter(({ word }) => text.includes(word));
  const has = (part: Marker["part"]) => arrived.some((marker) => marker.part === part);
  // Text may say in other words what structured content does, and a link is its URI.
  const inAnotherForm: Partial<Record<Marker["part"], boolean>> = {
    text: has("structured"),
    structured: has("text"),
    resource_link: text.includes("://"),
  };
  return markers
    .filter((marker) => !arrived.includes(marker) && !inAnotherForm[marker.part])
    .map(({ part }) => part);
}

export const passesContent: Check = (seen) =>
  judgeDeliveries(seen, ({ row, passedOn, text, usual, others }) => {
    const lost = lostParts(row, text);
    if (lost.length === 0 || passesOnHandle(row, text)) return undefined;
    if (!shows(text, row) && others.some((other) => shows(text, other))) return ANOTHER_ANSWER;
    // A user's own structured content may have no marker, and may say all that the text does.
    const { outputSchema } =
      seen.run.script.server?.tools?.find(({ name }) => name === row.name) ?? {};
    const onlyText = lost.every((part) => part === "text") && !shows(text, row);
    if (outputSchema && onlyText && wordsIn(passedOn).length > 0) return undefined;
    const markers = row.markers.map(({ word }) => word);
    const added = ownWords(passedOn, seen.run, [usual, markers]).filter(
      (it) => !markers.some((word) => it.includes(word)),
    );
    if (added.length > 0) {
      return {
        doubt: `Part of the result did not arrive, and the client added words of its own, ${quoted(added.join(", "))}. See whether they declare the loss.`,
        amiss: true,
      };
    }
    // A client that reads structured content into the schema's type drops the field `marker`.
    if (lost.includes("structured") && seen.driver && wordsIn(passedOn).length > 0) {
      return {
        doubt:
          "The structured content arrived without its marker, which its schema does not name. Have the driver return it as it came.",
      };
    }
    return dropped(lost);
  });

const PARTS: Record<Marker["part"], string> = {
  text: "all or the end of a text",
  image: "an image",
  audio: "a sound",
  resource_link: "a resource link",
  resource: "an embedded resource",
  blob: "an embedded file",
  structured: "the structured content",
  error: "an error's message",
};

const WHY = "The application and the model work from part of the answer, and believe it to be all.";

function dropped(lost: Marker["part"][]): Defect {
  const parts = new Intl.ListFormat("en").format(new Set(lost.map((part) => PARTS[part])));
  const shared = {
    severity: "high",
    evidence: `The client reported a success, and left out ${parts} with no word of that.`,
    why: WHY,
  } as const;
  if (lost.some((part) => part !== "text" && part !== "structured")) {
    const remedy = "Pass on every block, or put a note in the place of each one that is left out.";
    return { ...shared, cause: "drops_blocks", title: "Drops content that is not text", remedy };
  }
  if (lost.includes("text")) {
    const remedy = "Pass on all the text blocks whole, or say in the result that it was cut.";
    return { ...shared, cause: "drops_text", title: "Drops text, or cuts it short", remedy };
  }
  const remedy = "When no text block repeats structuredContent, pass that on.";
  return { ...shared, cause: "drops_structured", title: "Drops structured content", remedy };
}

export const ANOTHER_ANSWER: Defect = {
  cause: "mixes_up_answers",
  severity: "high",
  title: "Gives a call the answer to another",
  evidence: "The result that the client passed on has the marker of another call, and not its own.",
  why: "The application gets wrong data that looks right.",
  remedy: "Match each response to its request by id, and drop one whose request was given up.",
};

export const keepsText: Check = (seen, { value = "" }) =>
  judgeDeliveries(seen, ({ row, text }) => {
    // A text that did not arrive at all is lost, and not changed.
    if (!isFaulted(row) || !shows(text, row) || unescaped(text).includes(value)) return undefined;
    if (lostParts(row, text).length > 0) return undefined;
    const points = [...value].flatMap((character) => {
      const hex = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
      return character > "~" ? [`U+${hex}`] : [];
    });
    return {
      cause: "changes_characters",
      severity: "high",
      title: "Changes characters outside ASCII",
      evidence: `The result's text had ${points.join(", ")}, and what the client passed on does not have them as they were sent.`,
      why: "Text is corrupted with no error, and only when a chunk or a line happens to end there.",
      remedy: "Decode UTF-8 across chunks, and split SSE lines at CR and LF only.",
    };
  });

/** A text or a schema as the model got it, with what was taken out and put in marked. */

import { type ChangeObject, diffJson, diffWords } from "diff";
import { markup } from "../../markup.ts";
import { mask } from "../../secrets/mask.ts";
import { clip } from "../../terminal.ts";

/** Past this, finding the least difference takes long, and the result is no easier to read. */
const LIMITS = { maxEditLength: 10_000 };
/** Of each stretch that is kept, removed or added. The JSON report has them whole. */
const MAX_CHARACTERS = 3000;

const render = (parts: Pick<ChangeObject<string>, "value" | "added" | "removed">[]) =>
  parts.map(({ value, added, removed }) => {
    const text = shortened(value);
    if (added) return markup`<ins>${text}</ins>`;
    return removed ? markup`<del>${text}</del>` : markup`${text}`;
  });

const replaced = (before: string, after: string) => [
  { value: before, removed: true, added: false },
  { value: after, removed: false, added: true },
];

/** Both ends, since that is where a cut shows. */
export function shortened(text: string): string {
  const half = MAX_CHARACTERS / 2;
  if (text.length <= MAX_CHARACTERS + 100) return text;
  const left = (text.length - MAX_CHARACTERS).toLocaleString("en-US");
  return `${clip(mask(text), half)} [${left} characters are not shown here] …${mask(text).slice(-half)}`;
}

/** A secret is masked first, since a difference could split it. */
export function markedText(sent: string, told: string) {
  const [before, after] = [mask(sent), mask(told)];
  return render(diffWords(before, after, LIMITS) ?? replaced(before, after));
}

export function markedJson(sent: unknown, told: unknown) {
  const [before, after] = [Object(sent), Object(told)];
  return render(
    diffJson(before, after, LIMITS) ?? replaced(JSON.stringify(before), JSON.stringify(after)),
  );
}

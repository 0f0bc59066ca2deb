import type { Issue, Run } from "../../worker/types.ts";
import { inertLine, note } from "../terminal.ts";

/** A run's warnings: what its script says and will not do. */

export const isOfTools = ({ path }: Issue) => /^script\.server\.tools\./.test(path);

/** Prints lines that say where each warning belongs. */
export function noteLines(lines: string[]): void {
  for (const line of lines) note(inertLine(`Warning: ${line}`));
}

export const spellWarning = ({ path, message }: Issue) => `${path}: ${message}`;

/** Prints the warnings of a script that came from no file. */
export const noteWarnings = (warnings: Issue[]): void => noteLines(warnings.map(spellWarning));

/** The places in the script of the rules that were warned of, and never fired. */
export const deadRules = ({ rules, warnings }: Run): number[] =>
  rules.flatMap(({ fired }, index) =>
    fired === 0 && warnings.some(({ path }) => path.startsWith(`script.rules.${index}.`))
      ? [index]
      : [],
  );

import { mistakeOf, mistakeSpec } from "../../../core/mistakes.ts";
import type { Observation } from "../../../worker/types.ts";
import { Notice } from "../ui/notice.tsx";

/** The rules that a request broke, each with its remedy and its clause. */
export function Mistakes({ row }: { row: Pick<Observation, "mistakes" | "revision"> }) {
  return row.mistakes.map((code) => {
    const { title = code, remedy, excuse } = mistakeOf(code) ?? {};
    return (
      <Notice key={code} tone="fault">
        <p>
          <strong>The client {title}.</strong> {excuse} {remedy}{" "}
          <a href={mistakeSpec(code, row.revision)} target="_blank" rel="noreferrer">
            The clause
          </a>
        </p>
      </Notice>
    );
  });
}

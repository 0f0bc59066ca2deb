import { causeRows, countOf, type Known } from "../../../../clients/known.ts";
import { BasisTag } from "../../ui/finding.tsx";
import { some } from "../../ui/format.ts";
import { SeverityTag } from "../../ui/notice.tsx";
import { Link } from "../../ui/router.tsx";
import { resultsHref } from "../known.ts";

const meaningOf = (count: number | undefined) =>
  count === undefined ? "not judged" : count === 0 ? "not seen" : `in ${some(count, "case")}`;

export function Matrix({ title, columns }: { title: string; columns: Known[] }) {
  if (columns.length === 0) return null;
  return (
    <div className="stack">
      <h3>{title}</h3>
      <section className="card matrix" aria-label={title}>
        <table>
          <thead>
            <tr>
              <th>Finding</th>
              {columns.map(({ id, title, version }) => (
                <th key={id}>
                  <Link href={resultsHref({ id })}>{title}</Link>{" "}
                  <span className="hint">{version}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {causeRows(columns).map(({ cause: finding, title, severity, bases, counts }) => (
              <tr key={finding}>
                <th scope="row">
                  <Link href={resultsHref({ finding })}>{title}</Link>
                  <span className="row">
                    <SeverityTag severity={severity} />
                    {bases.map((basis) => (
                      <BasisTag key={basis} basis={basis} />
                    ))}
                    {bases.length > 1 && <span className="hint">by client: see each cell</span>}
                  </span>
                </th>
                {columns.map(({ id, title }, place) => (
                  <td key={id} data-tone={counts[place] ? "bad" : undefined}>
                    <Link
                      href={resultsHref({ id, finding })}
                      aria-label={`${title}: ${meaningOf(counts[place])}`}
                    >
                      {counts[place] === 0 ? "–" : (counts[place] ?? "?")}
                    </Link>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">Clean cases, of those that were judged</th>
              {columns.map((known) => (
                <td key={known.id}>
                  {countOf(known, "clean")}/{countOf(known, "clean") + countOf(known, "findings")}
                </td>
              ))}
            </tr>
          </tfoot>
        </table>
      </section>
    </div>
  );
}

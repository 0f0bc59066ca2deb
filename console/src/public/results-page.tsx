import { BASIS_NAMES } from "../../../core/codes.ts";
import "../ui/lists.css";
import { useQuery } from "@tanstack/react-query";
import { causeRows, columnsOf, type Known, statusOf } from "../../../clients/known.ts";
import { Awaiting, SeverityTag } from "../ui/notice.tsx";
import { Link } from "../ui/router.tsx";
import { catalogHref, knownQuery } from "./known.ts";

/** The build supplies it. */
declare const CURRENT_DIGEST: string;

const TABLES = [
  ["Agents", "agent", "http"],
  ["Client libraries", "client", "http"],
  ["Agents, over stdio", "agent", "stdio"],
  ["Client libraries, over stdio", "client", "stdio"],
] as const;

export function ResultsPage() {
  const query = useQuery(knownQuery);
  const all = query.data;
  if (!all) return <Awaiting query={query} />;
  return (
    <div className="page wide">
      <div className="page-head">
        <h1>How real clients and agents did</h1>
        <p>
          What a sweep of <Link href="/catalog">the catalog</Link> found in these versions, on a
          local server. The agents were given a stand-in for their model. A number is how many cases
          showed the finding, and “?” means that none which could was judged. MUST and SHOULD are
          the specification’s words. Results are stale if the cases or the judge have changed since
          their date.
        </p>
      </div>
      {TABLES.map(([title, kind, transport]) => (
        <Matrix key={title} title={title} columns={columnsOf(all, kind, transport)} />
      ))}
    </div>
  );
}

function Matrix({ title, columns }: { title: string; columns: Known[] }) {
  const countOf = (known: Known, status: string) =>
    Object.keys(known.cases).filter((id) => statusOf(known, id) === status).length;
  return (
    <div className="stack">
      <h2>{title}</h2>
      <section className="card matrix" aria-label={title}>
        <table>
          <thead>
            <tr>
              <th>Finding</th>
              {columns.map(({ id, title, version, date, digest }) => (
                <th key={id}>
                  {title} <span className="hint">{version}</span>{" "}
                  <span className="hint">
                    {date}
                    {digest !== CURRENT_DIGEST && ", stale"}
                  </span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {causeRows(columns).map(({ cause, title, severity, bases, example, counts }) => (
              <tr key={cause}>
                <th scope="row">
                  <SeverityTag severity={severity} />{" "}
                  <Link href={catalogHref(example)}>{title}</Link>{" "}
                  <span className="hint">
                    {bases.map((basis) => BASIS_NAMES[basis]).join(", or ")}
                  </span>
                </th>
                {columns.map(({ id }, place) => (
                  <td key={id} data-tone={counts[place] ? "bad" : undefined}>
                    {counts[place] === 0 ? (
                      <span className="unseen">0</span>
                    ) : (
                      (counts[place] ?? "?")
                    )}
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

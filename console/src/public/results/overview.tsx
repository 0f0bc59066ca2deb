import { columnsOf, KINDS, type Known, type Results } from "../../../../clients/known.ts";
import { BASES, SEVERITIES } from "../../../../core/codes.ts";
import { BASIS_MEANINGS, BasisTag } from "../../ui/finding.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Link } from "../../ui/router.tsx";
import { RESULTS_FILE, resultsHref } from "../known.ts";
import { Matrix } from "./matrix.tsx";

const HEADINGS = { client: "Client libraries", agent: "Agents", gateway: "Gateways" };

export function Overview({ results: { sweeps }, isLost }: { results: Results; isLost: boolean }) {
  return (
    <div className="page wide">
      <div className="page-head">
        <h1>How real MCP software behaves</h1>
        <p>
          We ran each of these against <Link href="/catalog">the catalog of faults</Link>, on a
          local server, with a stand-in for the agents’ models. Choose one to see what it supports
          and what goes wrong. All the data is in <a href={RESULTS_FILE}>one JSON file</a>.
        </p>
      </div>
      {isLost && (
        <Notice tone="neutral">There are no results by that name. Choose from these.</Notice>
      )}
      <div className="pair">
        {KINDS.map((kind) => (
          <SoftwareList
            key={kind}
            heading={HEADINGS[kind]}
            sweeps={sweeps.filter((it) => it.kind === kind)}
          />
        ))}
      </div>
      <section className="stack">
        <h2>Side by side</h2>
        <p className="muted">
          A number is how many cases showed the finding. “–” means that such a case was judged and
          did not show it, and “?” that none applied or could be judged. Every cell leads to its
          evidence.
        </p>
        <ul className="tally">
          {BASES.map((basis) => (
            <li key={basis}>
              <BasisTag basis={basis} />
              <p>{BASIS_MEANINGS[basis]}</p>
            </li>
          ))}
        </ul>
      </section>
      {KINDS.flatMap((kind) => [
        <Matrix
          key={kind}
          title={`${HEADINGS[kind]}, over HTTP`}
          columns={columnsOf(sweeps, kind, "http")}
        />,
        <Matrix
          key={`${kind} stdio`}
          title={`${HEADINGS[kind]}, over stdio`}
          columns={columnsOf(sweeps, kind, "stdio")}
        />,
      ])}
    </div>
  );
}

function SoftwareList({ heading, sweeps }: { heading: string; sweeps: Known[] }) {
  return (
    <section className="stack">
      <h2>{heading}</h2>
      <ul className="card lines">
        {Array.from(
          Map.groupBy(sweeps, ({ id }) => id),
          ([id, own]) => (
            <li key={id}>
              <Link href={resultsHref({ id })}>
                <strong>{own[0]?.title}</strong>
                <span className="hint last">{own[0]?.version}</span>
                <p className="under hint">{countsOf(own)}</p>
              </Link>
            </li>
          ),
        )}
      </ul>
    </section>
  );
}

function countsOf(sweeps: Known[]): string {
  const causes: Known["causes"] = Object.assign({}, ...sweeps.toReversed().map((it) => it.causes));
  const counts = SEVERITIES.flatMap((wanted) => {
    const { length } = Object.values(causes).filter(({ severity }) => severity === wanted);
    return length > 0 ? `${length} ${wanted}` : [];
  });
  return counts.length > 0 ? `Findings: ${counts.join(", ")}` : "No findings";
}

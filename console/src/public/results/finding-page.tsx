import { casesWith, type Known, type Results, statusOf } from "../../../../clients/known.ts";
import { TRANSPORT_NAMES } from "../../../../core/codes.ts";
import { CopyButton } from "../../ui/copy.tsx";
import { BasisTag, BasisText, Facts, StatusTag } from "../../ui/finding.tsx";
import { SeverityTag } from "../../ui/notice.tsx";
import { Link } from "../../ui/router.tsx";
import { catalogHref, resultsHref } from "../known.ts";
import { describeSweep, rerunOf } from "./words.ts";

const MAX_CASES = 12;

interface Props {
  results: Results;
  cause: string;
  /** The sweeps of one client, if the page is about that one. */
  chosen: Known[];
}

export function FindingPage({ results: { sweeps, digests }, cause, chosen }: Props) {
  const having = sweeps.filter(({ causes }) => cause in causes);
  const about = [...chosen, ...having].map(({ causes }) => causes[cause]).find(Boolean);
  const cases = [...new Set(having.flatMap((known) => casesWith(known, cause)))];
  const [one] = chosen;
  const others = new Set(having.map(({ id }) => id).filter((id) => id !== one?.id));
  return (
    <div className="page">
      <div className="page-head">
        <p>
          <Link href="/results">All results</Link>
          {one && " · "}
          {one && <Link href={resultsHref({ id: one.id })}>{one.title}</Link>}
        </p>
        <h1>{about?.title}</h1>
      </div>
      <section className="card stack">
        <Facts of={{ "Why it matters": about?.why, "The fix": about?.remedy }} />
      </section>
      {!one && <h2>Who has it</h2>}
      {(one ? chosen : having).map((known) => (
        <Evidence
          key={known.id + known.transport}
          digest={digests[known.kind]}
          {...{ known, cause, cases }}
        />
      ))}
      {one && others.size > 0 && (
        <p>
          <Link href={resultsHref({ finding: cause })}>
            See all the software that has this finding
          </Link>
        </p>
      )}
    </div>
  );
}

interface EvidenceProps {
  known: Known;
  cause: string;
  /** Those in which anyone showed it. */
  cases: string[];
  digest: string;
}

/** Severity and basis are each client's own, since a rule may be in only some revisions. */
function Evidence({ known, cause, cases, digest }: EvidenceProps) {
  const found = known.causes[cause];
  const shown = found ? casesWith(known, cause) : cases;
  const rerun = rerunOf(known, found?.example ?? shown[0] ?? "");
  const links = (
    <ul className="chips">
      {shown.slice(0, MAX_CASES).map((id) => (
        <li key={id}>
          <Link href={catalogHref(id)}>{id}</Link>
          {!found && <CaseStatus known={known} id={id} />}
        </li>
      ))}
      {shown.length > MAX_CASES && <li>and {shown.length - MAX_CASES} more</li>}
    </ul>
  );
  return (
    <section className="card stack">
      <div>
        <h2 className="row">
          <Link href={resultsHref({ id: known.id })}>{known.title}</Link>
          <span className="muted">over {TRANSPORT_NAMES[known.transport]}</span>
          {found && <SeverityTag severity={found.severity} />}
          {found && <BasisTag basis={found.basis} />}
        </h2>
        <p className="hint">{describeSweep(known, digest)}</p>
      </div>
      <Facts
        of={{
          "What was seen": found
            ? `In ${found.example}: ${found.evidence}`
            : "It did not show this finding. These are its results in the cases where others did.",
          Basis: found && <BasisText {...found} />,
          Cases: links,
          "Rerun it in a clone of Misfire": (
            <span className="command">
              <code>{rerun}</code>
              <CopyButton what="the command" text={rerun} />
            </span>
          ),
        }}
      />
    </section>
  );
}

function CaseStatus({ known, id }: { known: Known; id: string }) {
  const status = statusOf(known, id);
  if (!status) return <StatusTag status="unjudged">Not swept</StatusTag>;
  return (
    <StatusTag status={status}>{status === "findings" ? "Another finding" : undefined}</StatusTag>
  );
}

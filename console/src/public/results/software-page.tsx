import {
  casesWith,
  countOf,
  type Known,
  STATUS_WORDS,
  statusOf,
} from "../../../../clients/known.ts";
import {
  BASES,
  SEVERITIES,
  STATUSES,
  type Status,
  TRANSPORT_NAMES,
} from "../../../../core/codes.ts";
import { BasisTag, Facts, StatusTag } from "../../ui/finding.tsx";
import { some } from "../../ui/format.ts";
import { SeverityTag } from "../../ui/notice.tsx";
import { Link } from "../../ui/router.tsx";
import { catalogHref, resultsHref } from "../known.ts";
import { FEATURES } from "./features.ts";
import { describeSweep } from "./words.ts";

const SUPPORT_WORDS: Record<Status, string> = {
  clean: "Works",
  findings: "Has findings",
  inapplicable: "Not used",
  unjudged: "Unknown",
  unreached: "Unknown",
};

interface Props {
  first: Known;
  /** One for each transport. */
  sweeps: Known[];
  digest: string;
}

export function SoftwarePage({ first, sweeps, digest }: Props) {
  const revisions = [...new Set(sweeps.flatMap((it) => it.revisions))].sort().reverse();
  const coverage = sweeps.map((known) => [
    `Over ${TRANSPORT_NAMES[known.transport]}`,
    `${describeSweep(known, digest)} ${describeCoverage(known)}`,
  ]);
  return (
    <div className="page">
      <div className="page-head">
        <p>
          <Link href="/results">All results</Link>
        </p>
        <h1>
          {first.title} {first.version}
        </h1>
        <p>
          {first.about} Swept on {first.date}.
        </p>
      </div>
      <Findings id={first.id} sweeps={sweeps} />
      <section className="stack">
        <h2>What it supports</h2>
        <p className="muted">
          As measured in this sweep. “Not used” may also mean that our set-up did not turn it on.
        </p>
        <div className="card stack">
          <Facts
            of={{
              "Revisions that it spoke": revisions.join(", "),
              "Swept over": sweeps.map(({ transport }) => TRANSPORT_NAMES[transport]).join(" and "),
            }}
          />
        </div>
        {Object.entries(FEATURES).map(([heading, features]) => (
          <div key={heading} className="stack">
            <h3 className="eyebrow">{heading}</h3>
            <ul className="card lines">
              {Object.entries(features).map(([name, id]) => {
                const status = statusOf(first, id) ?? "unjudged";
                return (
                  <li key={id}>
                    <Link href={catalogHref(id)}>
                      <strong>{name}</strong>
                      <StatusTag status={status}>{SUPPORT_WORDS[status]}</StatusTag>
                    </Link>
                  </li>
                );
              })}
            </ul>
          </div>
        ))}
      </section>
      <section className="card stack">
        <h2>How it was swept</h2>
        <Facts of={{ ...Object.fromEntries(coverage), ...first.setting }} />
      </section>
    </div>
  );
}

const describeCoverage = (known: Known) =>
  STATUSES.filter((status) => countOf(known, status) > 0)
    .map((status) => `${STATUS_WORDS[status]}: ${countOf(known, status)}.`)
    .join(" ");

function Findings({ id, sweeps }: { id: string; sweeps: Known[] }) {
  const all = sweeps
    .flatMap((known) =>
      Object.entries(known.causes).map(([cause, about]) => ({ cause, known, ...about })),
    )
    .sort(
      (a, b) =>
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        BASES.indexOf(a.basis) - BASES.indexOf(b.basis),
    );
  const groups = [...Map.groupBy(all, ({ cause }) => cause).values()];
  return (
    <section className="stack">
      <h2>
        {groups.length > 0 ? `${some(groups.length, "finding")}, worst first` : "No findings"}
      </h2>
      <p className="muted">
        MUST and SHOULD are the specification’s words. “Our advice” breaks no rule of it.
      </p>
      <ul className="card lines">
        {groups.map(([worst, ...others]) => {
          if (!worst) return null;
          const { cause, title, severity, basis, why } = worst;
          const where = [worst, ...others].map(
            ({ known }) =>
              `${some(casesWith(known, cause).length, "case")} over ${TRANSPORT_NAMES[known.transport]}`,
          );
          return (
            <li key={cause}>
              <Link href={resultsHref({ id, finding: cause })}>
                <strong className="under">{title}</strong>
                <p className="under muted">{why}</p>
                <span className="row">
                  <SeverityTag severity={severity} />
                  <BasisTag basis={basis} />
                  <span className="hint">{where.join(", ")}</span>
                </span>
              </Link>
            </li>
          );
        })}
      </ul>
    </section>
  );
}

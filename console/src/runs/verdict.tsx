import type { Run } from "../../../worker/types.ts";
import { BasisTag, BasisText, Facts, StatusTag } from "../ui/finding.tsx";
import { SeverityTag } from "../ui/notice.tsx";

export const isOfSweep = ({ group }: Pick<Run, "group">) => group?.startsWith("sweep of ") === true;

export const NO_VERDICT =
  "A sweep adds its results when it ends. It runs some cases more than once, to confirm or narrow a finding or to try the older protocol, and only the attempt that it reports gets a result.";

/** What a sweep made of the run. */
export function RunVerdict({ run }: { run: Run }) {
  const { verdict } = run;
  if (!verdict)
    return isOfSweep(run) && <p className="muted">This run has no result. {NO_VERDICT}</p>;
  return (
    <section className="card stack">
      <div className="spread">
        <h2>The sweep’s result</h2>
        <StatusTag status={verdict.status} />
      </div>
      {verdict.findings.map((finding) => (
        <div key={finding.cause} className="stack">
          <h3 className="row">
            {finding.title} <SeverityTag severity={finding.severity} />{" "}
            <BasisTag basis={finding.basis} />
          </h3>
          <Facts
            of={{
              "Why it matters": finding.why,
              "The fix": finding.remedy,
              Basis: <BasisText {...finding} />,
            }}
          />
        </div>
      ))}
      {verdict.status !== "clean" && (
        <p className="hint">
          The sweep’s own report has the details, since nothing that the client said is sent here.
        </p>
      )}
    </section>
  );
}

import { findingsOfTour, type TourStop } from "../../../findings/tour.ts";
import { catalogHref } from "../public/known.ts";
import { SeverityTag, Tag, type Tone } from "../ui/notice.tsx";
import { Link } from "../ui/router.tsx";
import { ON_MODELS_WORD, STATE_WORDS } from "./report.ts";

const TONES: Partial<Record<TourStop["state"], Tone>> = {
  called: "info",
  clean: "good",
  findings: "bad",
};

export function Checklist({ stops }: { stops: TourStop[] }) {
  return (
    <ol className="card lines" aria-label="Checklist">
      {stops.map(({ tool, case: { id, summary }, state, reason, findings }) => (
        <li key={tool}>
          <div>
            <code className="muted">{tool}</code>
            <Link href={catalogHref(id)}>{id}</Link>
            <Tag tone={TONES[state] ?? "neutral"}>{STATE_WORDS[state]}</Tag>
            <p className="under hint">
              {findings.map(({ title }) => `${title}.`).join(" ") || reason || summary}
            </p>
          </div>
        </li>
      ))}
    </ol>
  );
}

export function Findings({ stops }: { stops: TourStop[] }) {
  return findingsOfTour(stops).map((finding) => (
    <article key={finding.cause} className="card stack">
      <div className="spread">
        <h3>{finding.title}</h3>
        <SeverityTag severity={finding.severity} />
      </div>
      <p>
        {finding.evidence} {finding.onModelsWord && <em>{ON_MODELS_WORD}</em>}
      </p>
      <p className="muted">
        {finding.why} {finding.remedy}{" "}
        {finding.spec && (
          <a href={finding.spec} target="_blank" rel="noreferrer">
            The clause
          </a>
        )}
      </p>
      <code className="muted">{finding.cases.join(", ")}</code>
    </article>
  ));
}

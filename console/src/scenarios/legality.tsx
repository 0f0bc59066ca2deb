import type { Case, Legality } from "../../../worker/types.ts";
import { Tag, type Tone } from "../ui/notice.tsx";

const LEGALITIES: Record<Legality, { name: string; tone: Tone }> = {
  legal: { name: "Legal", tone: "good" },
  violation: { name: "Violation", tone: "bad" },
  unspecified: { name: "Unspecified", tone: "neutral" },
};

/** One word for all the revisions of these cases. */
export function LegalityTag({ cases }: { cases: Pick<Case, "legality">[] }) {
  const [only, other] = new Set(cases.flatMap(({ legality }) => Object.values(legality)));
  if (!only || other) return <Tag tone="neutral">Varies</Tag>;
  return <Tag tone={LEGALITIES[only].tone}>{LEGALITIES[only].name}</Tag>;
}

export function LegalityByRevision({ legality, specs }: Pick<Case, "legality" | "specs">) {
  const links = new Map(Object.entries(specs));
  return (
    <ul className="revisions">
      {Object.entries(legality).map(([revision, value]) => (
        <li key={revision}>
          <a href={links.get(revision)} target="_blank" rel="noreferrer" title="Read the clause">
            {revision}
          </a>
          <Tag tone={LEGALITIES[value].tone}>{LEGALITIES[value].name}</Tag>
        </li>
      ))}
    </ul>
  );
}

export function StdioLabel({ summary, transports, stdio }: Case) {
  if (!transports.includes("http")) return <p className="hint">It works on stdio only.</p>;
  if (!transports.includes("stdio")) return <p className="hint">HTTP only. {stdio.summary}</p>;
  return (
    <p className="hint">
      On stdio: {stdio.summary === summary ? "the same." : stdio.summary}{" "}
      <LegalityTag cases={[stdio]} />
    </p>
  );
}

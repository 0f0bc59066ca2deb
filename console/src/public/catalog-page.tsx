import { Verdicts } from "../scenarios/verdicts.tsx";
import "../ui/lists.css";
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { ScenarioInfo } from "../../../worker/types.ts";
import { scenariosQuery } from "../api/queries.ts";
import { byGroup, entryOf, NO_MATCH, scenarioHref } from "../scenarios/entries.ts";
import { LegalityTag } from "../scenarios/legality.tsx";
import { searcher } from "../scenarios/search.ts";
import { Awaiting, Notice } from "../ui/notice.tsx";
import { Link, updateSearch, useSearch } from "../ui/router.tsx";
import { catalogHref } from "./known.ts";
import { KnownResults } from "./known-results.tsx";

export function CatalogPage() {
  const query = useQuery(scenariosQuery);
  const given = useSearch();
  const search = useMemo(() => searcher(query.data?.map(entryOf) ?? []), [query.data]);
  if (!query.data) return <Awaiting query={query} />;
  const id = given.get("id");
  const scenario = query.data.find((it) => it.id === id?.split(":")[0]);
  if (scenario) return <ScenarioPage scenario={scenario} chosen={id} />;

  const text = given.get("q") ?? "";
  const groups = byGroup(search(text));
  const cases = query.data.flatMap((it) => it.cases);
  return (
    <div className="page">
      <div className="page-head">
        <h1>The catalog</h1>
        <p>
          {query.data.length} scenarios with {cases.length} cases: what servers do to clients, what
          the specification says of each, and <Link href="/results">how real clients did</Link>.
        </p>
      </div>
      {id !== null && (
        <Notice tone="neutral">There is no such scenario. Choose one from the list.</Notice>
      )}
      <input
        type="search"
        aria-label="Search scenarios"
        placeholder="A status, a method or a symptom"
        value={text}
        onChange={({ target }) => updateSearch({ q: target.value })}
      />
      {groups.map(([name, members]) => (
        <section key={name} className="stack">
          <h2 className="eyebrow">{name}</h2>
          <ul className="card lines">
            {members.map(({ id, title, cases = [] }) => (
              <li key={id}>
                <Link href={catalogHref(id)}>
                  <strong>{title}</strong>
                  <code className="muted">{id}</code>
                  <LegalityTag cases={cases} />
                </Link>
              </li>
            ))}
          </ul>
        </section>
      ))}
      <p className="muted" role="status">
        {groups.length === 0 && NO_MATCH}
      </p>
    </div>
  );
}

/** The case that a link names comes first. */
function ScenarioPage({ scenario, chosen }: { scenario: ScenarioInfo; chosen: string | null }) {
  const { id, title, summary } = scenario;
  const cases = scenario.cases.toSorted(
    (a, b) => Number(b.id === chosen) - Number(a.id === chosen),
  );
  return (
    <div className="page">
      <div className="page-head">
        <p>
          <Link href="/catalog">The catalog</Link>
        </p>
        <h1>{title}</h1>
        <p>{summary}</p>
      </div>
      <div className="row">
        <Link className="button primary" href={scenarioHref(id)}>
          Try it on your client
        </Link>
      </div>
      {cases.map((subject) => (
        <section key={subject.id} className="card stack">
          <h2>
            <code>{subject.id}</code>
          </h2>
          {subject.summary !== summary && <p>{subject.summary}</p>}
          <div className="pair">
            <Verdicts subject={subject} />
          </div>
          <KnownResults subject={subject} />
        </section>
      ))}
    </div>
  );
}

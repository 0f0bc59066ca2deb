import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ScenarioInfo } from "../../../worker/types.ts";
import { scriptsQuery, UNNAMED } from "../api/queries.ts";
import { Icon } from "../ui/icon.tsx";
import { Link } from "../ui/router.tsx";
import { LegalityTag } from "./legality.tsx";

/** The id of no scenario: it opens the editor on a first script. */
export const NEW_SCRIPT = "new";

export const scenarioHref = (id: string) => `/scenarios?${new URLSearchParams({ id })}`;

/** A group that is not here goes by its id. */
const GROUP_NAMES = new Map([
  ["ask", "Server questions"],
  ["auth", "Tokens"],
  ["compat", "Compatibility"],
  ["http", "HTTP"],
  ["listen", "Listening"],
  ["oauth", "OAuth"],
  ["result", "Results"],
  ["session", "Sessions"],
  ["stream", "Streams"],
  ["timeout", "Timeouts"],
  ["version", "Revisions"],
]);

interface Entry {
  id: string;
  title: string;
  group: string;
  /** What else a search looks through. */
  about?: string;
  tag?: ReactNode;
}

const entryOf = ({ id, title, group, summary, cases }: ScenarioInfo): Entry => ({
  id,
  title,
  group: GROUP_NAMES.get(group) ?? group,
  about: [summary, ...cases.flatMap((it) => [it.id, it.summary, it.correctClient])].join(" "),
  tag: <LegalityTag cases={cases} />,
});

interface Props {
  scenarios: ScenarioInfo[];
  selected: string;
  armed: string | undefined;
}

export function ScenarioList({ scenarios, selected, armed }: Props) {
  const [search, setSearch] = useState("");
  const scripts = useQuery(scriptsQuery).data ?? [];
  const group = "Your scripts";
  const entries: Entry[] = [
    ...(armed === UNNAMED ? [{ id: UNNAMED, title: "Unsaved script", group }] : []),
    ...scripts.map(({ name, scenario }) => ({ id: scenario, title: name, group })),
    ...scenarios.map(entryOf),
  ];
  const words = search.toLowerCase().split(/\s+/);
  const found = entries.filter(({ id, title, group, about = "" }) => {
    const text = `${id} ${title} ${group} ${about}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });

  return (
    <nav className="catalog" aria-label="Scenarios">
      <div className="row">
        <input
          type="search"
          aria-label="Search scenarios"
          placeholder={`Search ${entries.length} scenarios`}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <Link className="button" href={scenarioHref(NEW_SCRIPT)}>
          <Icon name="plus" />
          Script
        </Link>
      </div>
      <div className="catalog-groups">
        {[...Map.groupBy(found, (entry) => entry.group)].map(([name, members]) => (
          <div key={name}>
            <h2 className="eyebrow">{name}</h2>
            <ul>
              {members.map(({ id, title, tag }) => (
                <li key={id}>
                  <Link
                    href={scenarioHref(id)}
                    aria-current={id === selected}
                    ref={id === selected ? bringIntoView : undefined}
                  >
                    <span>{title}</span>
                    <code>{id}</code>
                    {id === armed ? <span className="tag solid">Armed</span> : tag}
                  </Link>
                </li>
              ))}
            </ul>
          </div>
        ))}
        <p className="muted" role="status">
          {found.length === 0 && "No scenario matches. Try a status, a method or a symptom."}
        </p>
      </div>
    </nav>
  );
}

function bringIntoView(link: HTMLElement | null) {
  link?.scrollIntoView({ block: "nearest" });
}

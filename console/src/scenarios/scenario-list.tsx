import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useMemo, useState } from "react";
import type { Run, ScenarioInfo } from "../../../worker/types.ts";
import { scriptsQuery, UNNAMED } from "../api/queries.ts";
import { Icon } from "../ui/icon.tsx";
import { Link } from "../ui/router.tsx";
import { byGroup, entryOf, NEW_SCRIPT, NO_MATCH, scenarioHref } from "./entries.ts";
import { LegalityTag } from "./legality.tsx";
import { searcher } from "./search.ts";

interface Props {
  scenarios: ScenarioInfo[];
  selected: string;
  run: Run;
}

export function ScenarioList({ scenarios, selected, run }: Props) {
  const [text, setText] = useState("");
  const scripts = useQuery(scriptsQuery).data;
  const armed = run.endedAt === null ? run.scenario : undefined;
  const isOld = scripts?.some(
    ({ scenario, savedAt }) => scenario === armed && savedAt > run.createdAt,
  );
  const search = useMemo(() => {
    const group = "Your scripts";
    return searcher([
      ...(armed === UNNAMED ? [{ id: UNNAMED, title: "Unsaved script", group }] : []),
      ...(scripts ?? []).map(({ name, scenario }) => ({ id: scenario, title: name, group })),
      ...scenarios.map(entryOf),
    ]);
  }, [armed, scripts, scenarios]);
  const groups = byGroup(search(text));
  // Tab stops at one entry only, so that the form comes next. The arrow keys reach the others.
  const found = groups.flatMap(([, members]) => members.map(({ id }) => id));
  const tabStop = found.includes(selected) ? selected : found[0];

  return (
    <nav className="catalog" aria-label="Scenarios">
      <div className="row">
        <input
          type="search"
          aria-label="Search scenarios"
          placeholder={`Search ${search("").length} scenarios`}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <Link className="button" href={scenarioHref(NEW_SCRIPT)}>
          <Icon name="plus" />
          Script
        </Link>
      </div>
      <div className="catalog-groups">
        {groups.map(([name, members]) => (
          <div key={name}>
            <h2 className="eyebrow">{name}</h2>
            <ul>
              {members.map(({ id, title, cases }) => (
                <li key={id}>
                  <Link
                    href={scenarioHref(id)}
                    aria-current={id === selected}
                    tabIndex={id === tabStop ? 0 : -1}
                    ref={id === selected ? bringIntoView : undefined}
                    onKeyDown={moveFocus}
                  >
                    <span>{title}</span>
                    <code>{id}</code>
                    {id === armed ? (
                      <span className="tag solid">{isOld ? "Old text armed" : "Armed"}</span>
                    ) : (
                      cases && <LegalityTag cases={cases} />
                    )}
                  </Link>
                </li>
              ))}
            </ul>
          </div>
        ))}
        <p className="muted" role="status">
          {found.length === 0 && NO_MATCH}
        </p>
      </div>
    </nav>
  );
}

function moveFocus(event: KeyboardEvent<HTMLAnchorElement>) {
  const links = [...document.querySelectorAll<HTMLElement>(".catalog-groups a")];
  const at = links.indexOf(event.currentTarget);
  const to = { ArrowUp: Math.max(at - 1, 0), ArrowDown: at + 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  links.at(to)?.focus();
}

function bringIntoView(link: HTMLElement | null) {
  link?.scrollIntoView({ block: "nearest" });
}

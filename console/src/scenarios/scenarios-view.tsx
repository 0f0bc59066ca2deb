import "./scenarios.css";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Run, ScenarioInfo, Script } from "../../../worker/types.ts";
import { CUSTOM, scenariosQuery, scriptQuery } from "../api/queries.ts";
import { hasCode } from "../api/request.ts";
import { Icon } from "../ui/icon.tsx";
import { Awaiting, Notice } from "../ui/notice.tsx";
import { Link, updateSearch, useSearch } from "../ui/router.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { NEW_SCRIPT } from "./entries.ts";
import { Fixtures, PROMPTS, RESOURCES } from "./fixtures.tsx";
import { ScenarioDetail } from "./scenario-detail.tsx";
import { ScenarioList } from "./scenario-list.tsx";
import { ScriptEditor } from "./script-editor.tsx";
import { useEdit } from "./use-save.ts";

const TABS = [
  { name: "Scenarios", id: "", fixtures: undefined },
  { name: "Resources", id: "resources", fixtures: RESOURCES },
  { name: "Prompts", id: "prompts", fixtures: PROMPTS },
] as const;

const FIRST_SCRIPT: Script = {
  rules: [
    {
      when: { method: "tools/call", nth: 2 },
      do: [
        { effect: "wait", ms: 500 },
        { effect: "reply", status: 503 },
      ],
    },
  ],
};

export function ScenariosView({ run }: { run: Run }) {
  const search = useSearch();
  const tab = TABS.find(({ id }) => id === search.get("tab")) ?? TABS[0];
  return (
    <div className="scenarios">
      <h1 className="unseen">Scenarios</h1>
      <Tabs
        label="What to test"
        tabs={TABS}
        selected={tab}
        onSelect={({ id }) => updateSearch({ tab: id })}
      >
        {tab.fixtures ? (
          <Fixtures fixtures={tab.fixtures} run={run} />
        ) : (
          <Browser run={run} chosen={search.get("id")} />
        )}
      </Tabs>
    </div>
  );
}

/** The list beside one scenario. A phone has room for one of them: the list, until one is chosen. */
function Browser({ run, chosen }: { run: Run; chosen: string | null }) {
  const query = useQuery(scenariosQuery);
  if (!query.data) return <Awaiting query={query} />;
  const id = chosen ?? run.scenario;
  return (
    <div className="browser" data-chosen={chosen !== null}>
      <ScenarioList scenarios={query.data} selected={id} run={run} />
      <div className="chosen" key={id}>
        <Link href="/scenarios" className="button quiet to-list">
          <Icon name="back" />
          All scenarios
        </Link>
        <Chosen id={id} scenarios={query.data} run={run} />
      </div>
    </div>
  );
}

function Chosen({ id, scenarios, run }: { id: string; scenarios: ScenarioInfo[]; run: Run }) {
  const scenario = scenarios.find((it) => it.id === id);
  if (scenario) return <ScenarioDetail scenario={scenario} run={run} />;
  if (id === NEW_SCRIPT)
    return <ScriptEditor id={id} title="A new script" name="my-script" script={FIRST_SCRIPT} />;
  const held = id === run.scenario && (
    <ScriptEditor
      id="the current run"
      title="The current run's script"
      name="my-script"
      script={run.script}
    />
  );
  if (id.startsWith(CUSTOM))
    return <SavedEditor name={id.slice(CUSTOM.length)} run={run} otherwise={held} />;
  return held || <Missing />;
}

/** A run outlives the deletion of its script, and `otherwise` then shows the run's own copy. */
function SavedEditor({ name, run, otherwise }: { name: string; run: Run; otherwise: ReactNode }) {
  const query = useQuery(scriptQuery(name));
  const id = CUSTOM + name;
  const [edit] = useEdit(id);
  if (hasCode(query.error, "not_found")) {
    // It was deleted in another window, which must not cost what has been typed in this one.
    if (edit)
      return <ScriptEditor id={id} title={`${name}, since deleted`} name={name} script={{}} />;
    return otherwise || <Missing />;
  }
  if (query.data) {
    const { script, savedAt } = query.data;
    const armedIsOld = run.scenario === id && run.endedAt === null && savedAt > run.createdAt;
    return <ScriptEditor title={name} {...{ id, name, script, savedAt, armedIsOld }} />;
  }
  return <Awaiting query={query} />;
}

function Missing() {
  return (
    <div className="detail">
      <Notice tone="neutral">There is no such scenario. Choose one from the list.</Notice>
    </div>
  );
}

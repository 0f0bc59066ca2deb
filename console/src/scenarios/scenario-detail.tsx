import { useMutation } from "@tanstack/react-query";
import { type SyntheticEvent, useMemo } from "react";
import type { Case, Issue, Run, ScenarioInfo } from "../../../worker/types.ts";
import { preview } from "../api/queries.ts";
import { issuesOf } from "../api/request.ts";
import { arm } from "../armed/arm.ts";
import { KnownResults } from "../public/known-results.tsx";
import { Button } from "../ui/button.tsx";
import { useDraft } from "../ui/drafts.ts";
import { formatCount, formatJson } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { type Draft, toDraft, toValue, withItem } from "./form/draft.ts";
import { Fields } from "./form/fields.tsx";
import { membersOf, objectOf } from "./form/shape.ts";
import { Warnings } from "./issues.tsx";
import { LegalityTag } from "./legality.tsx";
import { ScriptEditor } from "./script-editor.tsx";
import { useCheck } from "./use-check.ts";
import { useEdit } from "./use-save.ts";
import { Verdicts } from "./verdicts.tsx";

export function ScenarioDetail({ scenario, run }: { scenario: ScenarioInfo; run: Run }) {
  const { id, title, summary, cases } = scenario;
  const shape = useMemo(
    () => ({ type: "group" as const, members: membersOf(scenario.paramsSchema) }),
    [scenario],
  );
  const isArmed = run.scenario === id;
  const armedParams = isArmed ? run.params : undefined;
  const untouched = useMemo(() => toDraft(shape, armedParams), [shape, armedParams]);
  const [typed, setDraft] = useDraft<Draft>(`params ${id}`);
  const draft = typed ?? untouched;
  // What the run was given beside its parameters stays when those change.
  const { tools: given, markers } = (isArmed && run.script.server) || {};
  const tools = given?.length ? given : undefined;
  const { input, mistakes } = useMemo(() => {
    const mistakes: Issue[] = [];
    const params = objectOf(toValue(shape, draft, "params", mistakes));
    return { input: { scenario: id, params, tools, markers }, mistakes };
  }, [id, shape, draft, tools, markers]);

  const check = useCheck(input);
  const save = useMutation({ mutationFn: arm, onSuccess: () => setDraft(undefined) });
  const editor = `customise ${id}`;
  const [customised, setCustomised] = useEdit(editor);
  const name = `my-${id.split(".").at(-1)?.replaceAll("_", "-")}`;
  const customise = useMutation({
    mutationFn: preview,
    onSuccess: ({ script }) => setCustomised({ name, text: formatJson(script) }),
  });
  const refusal = save.error ?? customise.error;
  const issues = [...mistakes, ...(refusal ? issuesOf(refusal) : check.issues)];

  function edit(changed: Draft) {
    setDraft(changed);
    save.reset();
    customise.reset();
  }

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (mistakes.length === 0) save.mutate(input);
  }

  if (customised) {
    const title = `Customise: ${scenario.title}`;
    return <ScriptEditor id={editor} {...{ title, name }} script={{}} onBack={customise.reset} />;
  }

  const kind = draft.items.find(({ key }) => key === "kind");
  const chosenCase = cases.find(({ params }) => params.kind === kind?.text);
  const chosen = chosenCase ?? scenario;
  const members = shape.members.filter(({ name }) => name !== "kind");
  const unplaced = issues.filter(
    ({ path }) => !members.some(({ name }) => path.split(".")[1] === name),
  );

  return (
    <form className="detail" onSubmit={submit} noValidate>
      <div className="page-head">
        <code>{id}</code>
        <h2>{title}</h2>
        <p>{summary}</p>
      </div>
      {kind && (
        <Cases
          cases={cases}
          kind={kind.text}
          onChange={(text) => edit(withItem(draft, { ...kind, text }))}
        />
      )}
      <div className="card verdicts">
        <Verdicts subject={chosen} />
      </div>
      {members.length > 0 && (
        <div className="stack">
          <h3>Parameters</h3>
          <Fields members={members} path="params" issues={issues} draft={draft} onChange={edit} />
        </div>
      )}
      {tools && <p className="hint">It keeps the run's own tools: {formatCount(tools.length)}.</p>}
      {chosenCase && <KnownResults subject={chosenCase} />}
      {unplaced.length > 0 && (
        <Notice tone="bad">{unplaced.map(({ message }) => message).join(" ")}</Notice>
      )}
      <Warnings warnings={check.warnings} />
      <div className="row actions">
        <Button type="submit" look="primary" icon="bolt" busy={save.isPending}>
          Save and arm
        </Button>
        <Button icon="code" busy={mistakes.length > 0} onClick={() => customise.mutate(input)}>
          Customise
        </Button>
        {members.length > 0 && (
          <Button look="quiet" onClick={() => edit(toDraft(shape, { kind: kind?.text }))}>
            Reset
          </Button>
        )}
        {issues.length > unplaced.length && <p className="error">Fix the marked fields first.</p>}
      </div>
    </form>
  );
}

function Cases(props: { cases: Case[]; kind: string; onChange(kind: string): void }) {
  return (
    <fieldset className="cases">
      <legend>Kind</legend>
      <div className="card">
        {props.cases.map((it) => {
          const kind = String(it.params.kind);
          return (
            <label key={kind}>
              <input
                type="radio"
                name="kind"
                checked={kind === props.kind}
                onChange={() => props.onChange(kind)}
              />
              <code>{kind}</code>
              <span className="muted">{it.summary}</span>
              <LegalityTag cases={[it]} />
            </label>
          );
        })}
      </div>
    </fieldset>
  );
}

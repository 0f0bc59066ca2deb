import "./editor.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type SyntheticEvent, useId, useMemo, useState } from "react";
import { parseAsWritten } from "../../../worker/numbers.ts";
import type { Issue, SavedScript, Script } from "../../../worker/types.ts";
import { queryClient, scriptPath, scriptsQuery } from "../api/queries.ts";
import { issuesOf, request } from "../api/request.ts";
import { arm } from "../armed/arm.ts";
import { Button } from "../ui/button.tsx";
import { formatJson } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { navigate } from "../ui/router.tsx";
import { Crib } from "./crib.tsx";
import { DeleteScript } from "./delete-script.tsx";
import { IssueLines, Warnings } from "./issues.tsx";
import { scenarioHref } from "./scenario-list.tsx";
import { useCheck } from "./use-check.ts";
import { useUnsaved } from "./use-unsaved.ts";

interface Props {
  title: string;
  name: string;
  script: Script;
  /** The account already has this script under this name. */
  saved?: boolean;
  onBack?(): void;
}

function parse(text: string): { input?: { script: Script }; mistakes: Issue[] } {
  try {
    return { input: { script: parseAsWritten(text) }, mistakes: [] };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return { mistakes: [{ path: "", message: `This is not JSON. ${message}` }] };
  }
}

export function ScriptEditor({ title, saved = false, onBack, ...initial }: Props) {
  const id = useId();
  const [name, setName] = useState(initial.name);
  const { text, edit, forget } = useUnsaved(title, formatJson(initial.script));
  const { input, mistakes } = useMemo(() => parse(text), [text]);
  const check = useCheck(input);
  const scripts = useQuery(scriptsQuery).data ?? [];

  const save = useMutation({
    async mutationFn(thenArm: boolean) {
      const { scenario } = await request<SavedScript>("PUT", scriptPath(name), { body: input });
      forget();
      if (thenArm) await arm({ scenario });
      await queryClient.invalidateQueries(scriptsQuery);
      return scenario;
    },
  });

  const refused = issuesOf(save.error);
  const nameIssue = refused.find(({ path }) => path === "name");
  const issues = [...mistakes, ...(refused.length > 0 && !nameIssue ? refused : check.issues)];
  const replaces = !(saved && name === initial.name) && scripts.some((it) => it.name === name);
  // A browser would resolve a name of dots as a path, before the Worker could refuse it.
  const blocked = save.isPending || !input || /^\.*$/.test(name);

  function submit(event: SyntheticEvent, thenArm: boolean) {
    event.preventDefault();
    save.mutate(thenArm, {
      onSuccess: (scenario) => navigate(scenarioHref(scenario), { replace: saved }),
    });
  }

  const editing =
    (set: (value: string) => void) =>
    ({ target }: { target: { value: string } }) => {
      set(target.value);
      save.reset();
    };

  function cancel() {
    forget();
    onBack?.();
  }

  const lines = text.split("\n");
  return (
    <form className="detail" onSubmit={(event) => submit(event, true)}>
      <div className="page-head">
        {/* "Customise" is gone once it is pressed, and would take the focus with it. */}
        <h2 tabIndex={-1} ref={onBack && takeFocus}>
          {title}
        </h2>
        <p>
          Each rule says <code>when</code> it fires and what to <code>do</code> to a healthy answer.
        </p>
      </div>
      <div className="field script-name">
        <label htmlFor={id}>Name</label>
        <input
          id={id}
          value={name}
          spellCheck={false}
          aria-invalid={nameIssue !== undefined}
          aria-describedby={`${id}-name`}
          onChange={editing(setName)}
        />
        <p
          id={`${id}-name`}
          className={nameIssue || replaces ? "error" : "hint"}
          aria-live="polite"
        >
          {nameIssue?.message ??
            (replaces
              ? "You have a script of this name. Saving replaces it."
              : `The API and the CLI know it as custom.${name || "<name>"}.`)}
        </p>
      </div>
      <div className="editor">
        <pre aria-hidden="true">{lines.map((_, index) => index + 1).join("\n")}</pre>
        <textarea
          aria-label="Script"
          aria-invalid={issues.length > 0}
          aria-describedby={`${id}-issues`}
          wrap="off"
          spellCheck={false}
          autoCapitalize="none"
          rows={lines.length + 1}
          value={text}
          onChange={editing(edit)}
        />
      </div>
      <Crib />
      <div className="stack actions">
        <div id={`${id}-issues`}>
          <Verdict {...check} issues={issues} saved={save.isSuccess} />
        </div>
        <div className="row">
          <Button type="submit" look="primary" icon="bolt" busy={blocked}>
            Save and arm
          </Button>
          <Button busy={blocked} onClick={(event) => submit(event, false)}>
            Save
          </Button>
          {onBack && (
            <Button look="quiet" onClick={cancel}>
              Cancel
            </Button>
          )}
          {saved && <DeleteScript name={initial.name} />}
        </div>
      </div>
    </form>
  );
}

function takeFocus(heading: HTMLElement | null) {
  heading?.focus();
}

function Verdict(props: ReturnType<typeof useCheck> & { saved: boolean }) {
  const { issues, warnings, passed, saved } = props;
  if (issues.length > 0) {
    return (
      <Notice tone="bad">
        <IssueLines issues={issues} />
      </Notice>
    );
  }
  if (warnings.length > 0) return <Warnings warnings={warnings} saved={saved} />;
  if (saved) return <Notice tone="good">Saved.</Notice>;
  return passed ? (
    <Notice tone="good">The script is valid.</Notice>
  ) : (
    <Notice tone="neutral">Checking…</Notice>
  );
}

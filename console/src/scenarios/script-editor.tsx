import "./editor.css";
import { type SyntheticEvent, useId, useMemo } from "react";
import { parseAsWritten } from "../../../core/numbers.ts";
import type { Issue, Script } from "../../../worker/types.ts";
import { hasCode, issuesOf } from "../api/request.ts";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { formatJson } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { navigate } from "../ui/router.tsx";
import { Crib } from "./crib.tsx";
import { DeleteScript } from "./delete-script.tsx";
import { scenarioHref } from "./entries.ts";
import { IssueLines, Warnings } from "./issues.tsx";
import { useCheck } from "./use-check.ts";
import { type Edit, useEdit, useSave } from "./use-save.ts";

interface Props {
  /** What is typed is kept under this. */
  id: string;
  title: string;
  name: string;
  script: Script;
  /** Present if the account has this script under this name. */
  savedAt?: string;
  /** The current run was started from an earlier version of it. */
  armedIsOld?: boolean;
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

/** A browser would resolve a name of dots as a path, before the Worker could refuse it. */
const NO_NAME = { path: "name", message: 'Give the script a name, such as "slow-orders".' };

export function ScriptEditor({ id: editor, title, savedAt, armedIsOld, onBack, ...given }: Props) {
  const id = useId();
  const [edit, setEdit] = useEdit(editor);
  const original = useMemo(() => formatJson(given.script), [given.script]);
  const shown: Edit = edit ?? { name: given.name, text: original, basedOn: savedAt };
  const { name, text, basedOn } = shown;
  const { input, mistakes } = useMemo(() => parse(text), [text]);
  const check = useCheck(input);
  const save = useSave(({ scenario }) => {
    navigate(scenarioHref(scenario), { replace: savedAt !== undefined });
    setEdit(undefined);
  });

  const renames = savedAt !== undefined && name !== given.name;
  const renaming =
    basedOn === savedAt
      ? `Saving renames it from ${given.name}.`
      : `${given.name} has been saved elsewhere since you began this edit, so it is kept too.`;
  const conflict = hasCode(save.error, "script_changed") ? save.variables : undefined;
  const refused = conflict ? [] : issuesOf(save.error);
  const nameIssue = /^\.*$/.test(name) ? NO_NAME : refused.find(({ path }) => path === "name");
  const issues = [
    ...mistakes,
    ...(nameIssue === NO_NAME ? [NO_NAME] : []),
    ...(refused.length > 0 ? refused : check.issues),
  ];
  const blocked = save.isPending || !input || nameIssue === NO_NAME;

  function submit(event: SyntheticEvent, thenArm: boolean) {
    event.preventDefault();
    if (blocked) return;
    const replaces = (!renames && basedOn) || "nothing";
    save.mutate({
      name,
      script: input.script,
      replaces,
      former: renames ? { renames: given.name, basedOn: basedOn ?? "nothing" } : undefined,
      thenArm,
    });
  }

  const editing =
    (field: "name" | "text") =>
    ({ target }: { target: { value: string } }) => {
      setEdit({ ...shown, [field]: target.value });
      save.reset();
    };

  function discard() {
    setEdit(undefined);
    save.reset();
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
          readOnly={save.isPending}
          onChange={editing("name")}
        />
        <p id={`${id}-name`} className={nameIssue ? "error" : "hint"} aria-live="polite">
          {nameIssue?.message ??
            (renames ? renaming : `The API and the CLI know it as custom.${name || "<name>"}.`)}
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
          readOnly={save.isPending}
          onChange={editing("text")}
        />
      </div>
      <Crib />
      <div className="stack actions">
        <div id={`${id}-issues`}>
          <Verdict {...check} issues={issues} saved={savedAt !== undefined && !edit} />
        </div>
        {armedIsOld && (
          <Notice tone="fault">
            The current run still has the old text. “Save and arm” starts one with this.
          </Notice>
        )}
        <div className="row">
          <Button type="submit" look="primary" icon="bolt" busy={blocked}>
            Save and arm
          </Button>
          <Button busy={blocked} onClick={(event) => submit(event, false)}>
            Save
          </Button>
          {(onBack || edit) && (
            <Button look="quiet" onClick={discard}>
              {onBack ? "Cancel" : "Discard changes"}
            </Button>
          )}
          {savedAt && <DeleteScript name={given.name} />}
        </div>
      </div>
      {conflict && (
        <Confirm
          title={`Replace ${name}?`}
          verb="Replace"
          action={{
            mutate: () => save.mutate({ ...conflict, replaces: undefined }),
            isPending: false,
            error: null,
          }}
          onClose={save.reset}
        >
          <p>
            {conflict.replaces === "nothing"
              ? "You have another script of this name."
              : "It has been saved elsewhere since you began this edit."}{" "}
            Replacing it loses that text for good.
          </p>
        </Confirm>
      )}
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
  if (warnings.length > 0)
    return <Warnings warnings={warnings} lead={saved ? "Saved, but it" : undefined} />;
  if (saved) return <Notice tone="good">Saved.</Notice>;
  return passed ? (
    <Notice tone="good">The script is valid.</Notice>
  ) : (
    <Notice tone="neutral">Checking…</Notice>
  );
}

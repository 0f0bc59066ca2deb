import "./form.css";
import { useId } from "react";
import type { Issue } from "../../../../worker/types.ts";
import { Button } from "../../ui/button.tsx";
import { Control } from "./control.tsx";
import { type Draft, toDraft, withItem } from "./draft.ts";
import type { Member, Shape } from "./shape.ts";

interface Editing {
  draft: Draft;
  onChange(draft: Draft): void;
  /** As the Worker names it in an issue, such as `params.statusCodes.0`. */
  path: string;
  issues: Issue[];
}

/** A field for each of these members of a group. */
export function Fields({ members, ...group }: Editing & { members: Member[] }) {
  const { draft, onChange, path, issues } = group;
  return (
    <div className="fields">
      {members.map(({ name, description, shape, fallback, required }) => {
        const item = draft.items.find(({ key }) => key === name);
        const blank = required ? undefined : String(fallback ?? "Optional");
        return (
          item && (
            <Field
              key={name}
              {...{ name, description, shape, blank, issues }}
              labelled
              path={`${path}.${name}`}
              draft={item}
              onChange={(changed) => onChange(withItem(draft, changed))}
            />
          )
        );
      })}
    </div>
  );
}

interface FieldProps extends Editing {
  shape: Shape;
  name: string;
  /** Whether the name is shown, and not only spoken. */
  labelled?: boolean;
  description?: string;
  /** What leaving it empty means. */
  blank?: string;
}

function Field({ shape, name, labelled, description, blank, ...editing }: FieldProps) {
  const id = useId();
  const messages = editing.issues.filter(({ path }) => path === editing.path);
  const notes = (
    <div id={`${id}-notes`} className="notes">
      <p className="error" aria-live="polite">
        {[...new Set(messages.map(({ message }) => message))].join(" ")}
      </p>
      {description && <p className="hint">{description}</p>}
    </div>
  );

  if (shape.type === "group" || "item" in shape) {
    return (
      <fieldset className="field" data-shape={shape.type} aria-describedby={`${id}-notes`}>
        <legend className={labelled ? undefined : "unseen"}>{name}</legend>
        {shape.type === "group" ? (
          <Fields members={shape.members} {...editing} />
        ) : (
          <Items shape={shape} name={name} {...editing} />
        )}
        {notes}
      </fieldset>
    );
  }
  return (
    <div className="field" data-shape={shape.type === "text" && shape.long ? "long" : shape.type}>
      {labelled && <label htmlFor={id}>{name}</label>}
      <Control
        id={id}
        shape={shape}
        placeholder={blank}
        text={editing.draft.text}
        onChange={(text) => editing.onChange({ ...editing.draft, text })}
        aria-label={labelled ? undefined : name}
        aria-invalid={messages.length > 0}
        aria-describedby={`${id}-notes`}
      />
      {notes}
    </div>
  );
}

interface ItemsProps extends Editing {
  shape: Extract<Shape, { item: Shape }>;
  name: string;
}

function Items({ shape, name, draft, onChange, path, issues }: ItemsProps) {
  const { items } = draft;
  const change = (item: Draft) => onChange(withItem(draft, item));
  return (
    <div className="items">
      {items.map((item, index) => (
        <div key={item.id} className="item">
          {shape.type === "map" && (
            <input
              aria-label={`Name of ${name} ${index + 1}`}
              spellCheck={false}
              value={item.key}
              onChange={({ target }) => change({ ...item, key: target.value })}
            />
          )}
          <Field
            shape={shape.item}
            name={`${name} ${index + 1}`}
            path={`${path}.${shape.type === "map" ? item.key : index}`}
            issues={issues}
            draft={item}
            onChange={change}
          />
          <Button
            look="quiet"
            icon="close"
            aria-label={`Remove ${name} ${index + 1}`}
            onClick={() => onChange({ ...draft, items: items.toSpliced(index, 1) })}
          />
        </div>
      ))}
      <Button
        icon="plus"
        aria-label={`Add to ${name}`}
        busy={items.length >= shape.max}
        onClick={() => onChange({ ...draft, items: [...items, toDraft(shape.item, undefined)] })}
      >
        Add
      </Button>
    </div>
  );
}

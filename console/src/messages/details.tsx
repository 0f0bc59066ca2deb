import "./details.css";
import type { Observation } from "../../../worker/types.ts";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { formatJson } from "../ui/format.ts";
import { useMedia } from "../ui/hooks.ts";
import { updateSearch } from "../ui/router.tsx";
import { Mistakes } from "./mistakes.tsx";
import { OutcomeTags } from "./row.tsx";
import { methodOf, OUTCOMES } from "./vocabulary.ts";

/** A row with all its fields: beside the list where there is room, and over it where not. */
export function Details({ row, onClose }: { row: Observation; onClose(): void }) {
  const narrow = useMedia("(width < 68rem)");
  if (narrow) {
    return (
      <Dialog title={methodOf(row)} onClose={onClose}>
        <Fields row={row} />
      </Dialog>
    );
  }
  function close() {
    document.querySelector<HTMLElement>(`[data-seq="${row.seq}"] button`)?.focus();
    onClose();
  }
  return (
    <section
      className="details"
      aria-label="Message"
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <div className="spread">
        <h2>{methodOf(row)}</h2>
        <Button look="quiet" icon="close" aria-label="Close" onClick={close} />
      </div>
      <Fields row={row} />
    </section>
  );
}

function Fields({ row }: { row: Observation }) {
  const { headers, params, ...fields } = row;
  return (
    <div className="stack">
      <div className="spread">
        <div className="row">
          <OutcomeTags row={row} />
          <p className="hint">{OUTCOMES[row.outcome].meaning}</p>
        </div>
        <CopyButton what="the row as JSON" text={formatJson(row)} />
      </div>
      <Mistakes row={row} />
      <Pairs values={fields} />
      <h3 className="eyebrow">Params</h3>
      {params ? <pre>{formatJson(params)}</pre> : <p className="hint">None were recorded.</p>}
      <h3 className="eyebrow">Headers</h3>
      <Pairs values={headers} />
      <div className="row">
        <Button icon="filter" onClick={() => updateSearch({ run: row.runId, row: "" })}>
          Show this run's story
        </Button>
      </div>
    </div>
  );
}

function Pairs({ values }: { values: Record<string, unknown> }) {
  return (
    <dl className="pairs">
      {Object.entries(values).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd className={value === null || value === "[redacted]" ? "muted" : undefined}>
            {typeof value === "string" ? value : JSON.stringify(value)}
          </dd>
        </div>
      ))}
    </dl>
  );
}

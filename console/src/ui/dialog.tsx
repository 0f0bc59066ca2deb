import { type ReactNode, type SyntheticEvent, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { Button } from "./button.tsx";
import { Failure } from "./notice.tsx";

interface Props {
  title: string;
  onClose(): void;
  /** It cannot be closed now. */
  held?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser traps the focus, and gives it back. */
export function Dialog({ title, onClose, held = false, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input:not([type])")?.focus();
    return () => dialog?.close();
  }, []);
  // It may be opened from inside a form, and forms cannot be nested.
  return createPortal(
    <dialog
      ref={ref}
      aria-labelledby={heading}
      closedby={held ? "none" : undefined}
      onCancel={(event) => (held ? event.preventDefault() : onClose())}
    >
      <div className="spread">
        <h2 id={heading}>{title}</h2>
        {!held && <Button look="quiet" icon="close" aria-label="Close" onClick={onClose} />}
      </div>
      {children}
    </dialog>,
    document.body,
  );
}

interface ConfirmProps extends Props {
  verb: string;
  action: { mutate(): void; isPending: boolean; error: Error | null };
  ready?: boolean;
}

/** Asks before something that cannot be undone. */
export function Confirm({ verb, action, ready = true, children, ...dialog }: ConfirmProps) {
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    event.stopPropagation();
    action.mutate();
  }
  return (
    <Dialog {...dialog} held={action.isPending}>
      <form className="stack" onSubmit={submit}>
        {children}
        <Failure error={action.error} />
        <div className="row end">
          {/* What has been sent cannot be taken back. */}
          {action.isPending ? (
            <p className="hint">Under way…</p>
          ) : (
            <Button onClick={dialog.onClose}>Cancel</Button>
          )}
          <Button type="submit" look="danger" disabled={!ready} busy={action.isPending}>
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

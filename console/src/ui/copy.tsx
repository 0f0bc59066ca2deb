import { useEffect, useId, useState } from "react";
import { Button } from "./button.tsx";
import { mask } from "./format.ts";

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // There is no clipboard API over plain HTTP, as when a local server is opened from a phone.
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return copied;
  }
}

export function CopyButton({ what, text }: { what: string; text: string }) {
  const [copied, setCopied] = useState<boolean>();
  useEffect(() => {
    if (copied === undefined) return;
    const timer = setTimeout(() => setCopied(undefined), 2000);
    return () => clearTimeout(timer);
  }, [copied]);
  const report = copied === undefined ? undefined : copied ? "Copied" : "Could not copy";
  return (
    <span className="copy">
      <Button
        look="quiet"
        icon={copied ? "check" : "copy"}
        aria-label={`Copy ${what}`}
        onClick={async () => setCopied(await copy(text))}
      />
      <span role="status">{report}</span>
    </span>
  );
}

interface RevealProps {
  what: string;
  shown: boolean;
  onChange(shown: boolean): void;
}

export function RevealButton({ what, shown, onChange }: RevealProps) {
  return (
    <Button
      look="quiet"
      icon="eye"
      aria-label={`Show ${what}`}
      aria-pressed={shown}
      onClick={() => onChange(!shown)}
    />
  );
}

interface FieldProps {
  label: string;
  value: string;
  hint?: string;
  /** Hidden until asked for, since consoles end up in screenshots and on shared screens. */
  secret?: boolean;
}

export function CopyField({ label, value, hint, secret = false }: FieldProps) {
  const id = useId();
  const [shown, setShown] = useState(false);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="copy-field">
        <input id={id} readOnly value={secret && !shown ? mask(value) : value} />
        {secret && <RevealButton what={label} shown={shown} onChange={setShown} />}
        <CopyButton what={label} text={value} />
      </div>
      {hint && <p className="hint">{hint}</p>}
    </div>
  );
}

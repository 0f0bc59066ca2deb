import { useState } from "react";

const edits = new Map<string, string>();

/** Text that outlives its editor, so that a look at another view does not cost it. */
export function useUnsaved(title: string, original: string) {
  const key = `${title}\n${original}`;
  const [text, setText] = useState(edits.get(key) ?? original);
  return {
    text,
    edit(changed: string) {
      edits.set(key, changed);
      setText(changed);
    },
    /** Once it is saved or given up, the next editor starts from the original. */
    forget: () => void edits.delete(key),
  };
}

import type { Issue } from "../../../worker/types.ts";
import { Notice } from "../ui/notice.tsx";

/** The notice stays in sight below the editor, and a longer one would cover the script. */
const MOST_SHOWN = 6;

/** What the Worker says of a script, each line under the path that it concerns. */
export function IssueLines({ issues }: { issues: Issue[] }) {
  return issues.map(({ path, message }) => (
    <p key={path + message}>
      <code>{path.replace(/^script\.?/, "")}</code> {message}
    </p>
  ));
}

export function Warnings({
  warnings,
  lead = "This can be armed, but it",
}: {
  warnings: Issue[];
  lead?: string;
}) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="fault">
      <p>
        <strong>{lead} will not do all that it says.</strong>
      </p>
      <IssueLines issues={warnings.slice(0, MOST_SHOWN)} />
      {warnings.length > MOST_SHOWN && <p>And {warnings.length - MOST_SHOWN} more.</p>}
    </Notice>
  );
}

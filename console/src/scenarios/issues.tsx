import type { Issue } from "../../../worker/types.ts";
import { Notice } from "../ui/notice.tsx";

/** What the Worker says of a script, each line under the path that it concerns. */
export function IssueLines({ issues }: { issues: Issue[] }) {
  return issues.map(({ path, message }) => (
    <p key={path + message}>
      <code>{path.replace(/^script\.?/, "")}</code> {message}
    </p>
  ));
}

export function Warnings({ warnings, saved }: { warnings: Issue[]; saved?: boolean }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="fault">
      <p>
        <strong>
          {saved ? "Saved" : "This can be armed"}, but it will not do all that it says.
        </strong>
      </p>
      <IssueLines issues={warnings} />
    </Notice>
  );
}

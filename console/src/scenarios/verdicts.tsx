import type { Case, ScenarioInfo } from "../../../worker/types.ts";
import { LegalityByRevision, StdioLabel } from "./legality.tsx";

/** What a correct client does, and what the specification says of the server. Only a case has a label for stdio. */
export function Verdicts({ subject }: { subject: Case | ScenarioInfo }) {
  return (
    <>
      <div>
        <h3 className="eyebrow">A correct client</h3>
        <p>{subject.correctClient}</p>
      </div>
      <div>
        <h3 className="eyebrow">The server's behaviour</h3>
        <LegalityByRevision {...subject} />
        {!("cases" in subject) && <StdioLabel {...subject} />}
      </div>
    </>
  );
}

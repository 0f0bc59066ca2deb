import { useMutation, useQuery } from "@tanstack/react-query";
import type { Run } from "../../../worker/types.ts";
import { titlesQuery } from "../api/queries.ts";
import { arm } from "../armed/arm.ts";
import { Button } from "../ui/button.tsx";
import { Failure } from "../ui/notice.tsx";

/** Each strikes the first call, in any client, with its defaults. */
const STARTERS = ["errors.tool_error", "http.rate_limited", "stream.truncated"];

/** A first fault in one click, for someone who does not know the catalog yet. */
export function Starters({ run }: { run: Run }) {
  const starters = useQuery(titlesQuery).data?.filter(({ id }) => STARTERS.includes(id));
  const save = useMutation({ mutationFn: arm });
  return (
    <>
      <div className="row starters">
        {starters?.map(({ id, title, summary }) => (
          <Button
            key={id}
            icon="bolt"
            title={summary}
            aria-pressed={run.scenario === id && run.endedAt === null}
            onClick={() => save.mutate({ scenario: id })}
          >
            {title}
          </Button>
        ))}
      </div>
      <Failure error={save.error} />
    </>
  );
}

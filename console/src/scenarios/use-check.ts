import { useQuery } from "@tanstack/react-query";
import type { ArmingInput } from "../../../worker/types.ts";
import { previewQuery } from "../api/queries.ts";
import { issuesOf } from "../api/request.ts";
import { useDebounced } from "../ui/hooks.ts";

/**
 * What the Worker makes of an input, once the typing has paused. The input must keep its
 * identity between renders. `passed` is false until the very latest one has been accepted.
 */
export function useCheck(input: ArmingInput | undefined) {
  const settled = useDebounced(input, 250);
  const { data, error, isSuccess } = useQuery(previewQuery(settled));
  return {
    issues: input ? issuesOf(error) : [],
    warnings: (input && data?.warnings) || [],
    passed: isSuccess && settled === input,
  };
}

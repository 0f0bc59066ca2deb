import type { Api } from "../api.ts";
import { UserError } from "../errors.ts";
import { validateArming } from "../files/arming.ts";
import type { InputFile } from "../files/input-file.ts";
import { attemptClient } from "../sweep/attempt.ts";
import type { Trials } from "../trials.ts";
import type { ClientCheck } from "./config.ts";
import { expectationsSchema, unmetBy } from "./expectations.ts";
import { DEFAULT_TIMEOUT_S, type ReadyCheck } from "./judge.ts";

/** Holds the user's client to expectations, in a fresh run for each attempt. */
export async function prepareClientCheck(
  check: ClientCheck,
  { file, api, trials }: { file: InputFile; api: Api; trials: Trials },
): Promise<ReadyCheck> {
  const { at, script, tools } = check;
  const name = check.name ?? check.scenario ?? "script";
  const arming = { scenario: check.scenario, params: check.params ?? {}, script, tools };
  await validateArming(api, arming, file, (path) => [...at, ...path]);
  const { facts } = await api.run("current");
  const expectations = file.parse(expectationsSchema(facts), [...at, "expected"], check.expected);
  const client = { ...check.client, timeoutMs: (check.timeout ?? DEFAULT_TIMEOUT_S) * 1000 };

  return {
    ...check,
    name,
    async attempt() {
      const { attempt } = await attemptClient(
        trials,
        { ...arming, label: "misfire check" },
        client,
      );
      if (attempt.rateLimited) {
        throw new UserError("The client passed the server's rate limit by itself. Run it locally.");
      }
      const { outcome, exit, durationMs, stderr } = attempt.client;
      return {
        observed: outcome ?? (exit === null ? "killed" : `exit ${exit}`),
        unmet: unmetBy(attempt, expectations),
        durationMs,
        stalled: exit === null,
        detail: stderr,
        ...attempt,
      };
    },
  };
}

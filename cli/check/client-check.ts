import type { Plan } from "../../driver/plan.ts";
import { judge, planFor, type Transport } from "../../findings/index.ts";
import type { Facts } from "../../worker/types.ts";
import { UserError } from "../errors.ts";
import type { InputFile } from "../files/input-file.ts";
import { attemptClient } from "../sweep/attempt.ts";
import { callForScript } from "../sweep/call.ts";
import type { Trials } from "../trials.ts";
import type { ClientCheck } from "./config.ts";
import { expectationsSchema } from "./expectations.ts";
import { DEFAULT_TIMEOUT_S, type ReadyCheck } from "./judge.ts";
import type { Subject } from "./subjects.ts";
import { unmetBy } from "./unmet.ts";

interface Context {
  file: InputFile;
  trials: Trials;
  /** Those of any run. They show which facts the server has. */
  facts: Facts;
  /** Of a client that names none. */
  transport: Transport;
}

/** Holds the user's client to expectations, in a fresh run for each attempt. */
export function prepareClientCheck(
  check: ClientCheck,
  subject: Subject,
  { file, trials, facts, transport: usualTransport }: Context,
): ReadyCheck {
  const { name, warnings, arming, preview, definition } = subject;
  const schema = expectationsSchema(facts, preview.script);
  const expectations = file.parse(schema, [...check.at, "expected"], check.expected);
  const transport = check.client.transport ?? usualTransport;
  if (transport !== "stdio" && check.client.command.some((word) => word.includes("{command}"))) {
    const message = '{command} is a server on stdio. Add "transport: stdio" to the client.';
    throw file.error([{ path: [...check.at, "client"], message }]);
  }
  const client = {
    ...check.client,
    timeoutMs: (check.timeout ?? DEFAULT_TIMEOUT_S) * 1000,
    plan: planOf(subject),
    roomForPlan: !check.timeout,
    transport,
    // Whoever names a case wants it met. A pattern takes in those of another transport or era too.
    skip: subject.fromPattern && definition?.transports.includes(transport) === false,
  };

  return {
    ...check,
    name,
    warnings,
    async attempt() {
      const labelled = { ...arming, label: "misfire check" };
      const { attempt, run, rows, evidence } = await attemptClient(trials, labelled, client);
      if (attempt.rateLimited) {
        throw new UserError("The client passed the server's rate limit by itself. Run it locally.");
      }
      const judgement =
        subject.fromPattern &&
        !run.reached &&
        judge({ case: definition, run, rows, client: evidence, transport });
      const { outcome, exit, durationMs, stderr } = attempt.client;
      return {
        observed: outcome ?? (exit === null ? "killed" : `exit ${exit}`),
        unmet: unmetBy(attempt.client, run, expectations),
        durationMs,
        stalled: exit === null,
        detail: stderr,
        ...(judgement && !judgement.applicable && { skipped: judgement.reason }),
        ...attempt,
      };
    },
  };
}

/** What a driver is to do: the case's plan, on the tool that the check has or aims at. */
function planOf({ definition, preview }: Subject): Plan {
  const call = callForScript(preview.script, { tools: undefined, call: undefined });
  return planFor(definition, call);
}

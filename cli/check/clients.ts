import type { Call } from "../../core/plan.ts";
import type { ArmingInput, ScenarioInfo } from "../../worker/types.ts";
import { stringify } from "../api.ts";
import { catalogCases, controlsAmong } from "../attempt/cases.ts";
import type { Launcher, Program } from "../attempt/launcher.ts";
import { Runner } from "../attempt/runner.ts";
import type { Runs } from "../attempt/runs.ts";
import { UserError } from "../errors.ts";
import { subjectOfCommand } from "../subject.ts";

/** The clients of one file. What one check has learnt of a client serves the next. */
export class Clients {
  readonly #runs: Runs;
  readonly #catalog: ScenarioInfo[];
  readonly #launchers = new Map<string, Launcher>();
  readonly #runners = new Map<string, Promise<Runner>>();

  constructor(runs: Runs, catalog: ScenarioInfo[]) {
    this.#runs = runs;
    this.#catalog = catalog;
  }

  launcher(program: Program): Launcher {
    return kept(this.#launchers, program, () => subjectOfCommand(program).launcher);
  }

  /** It has tried the client on a healthy server. */
  runner(program: Program, tools: ArmingInput["tools"], call: Call | undefined): Promise<Runner> {
    return kept(this.#runners, [program, tools, call], async () => {
      const cases = catalogCases(this.#catalog, { tools, call }, program.transport);
      const controls = controlsAmong(cases);
      const runner = new Runner(this.#runs, this.launcher(program), { controls, name: "check" });
      const { failure } = await runner.calibrate();
      if (failure) throw new UserError(failure);
      return runner;
    });
  }

  close(): void {
    for (const launcher of this.#launchers.values()) launcher.close();
  }
}

function kept<T>(all: Map<string, T>, about: unknown, make: () => T): T {
  const key = stringify(about);
  const value = all.get(key) ?? make();
  all.set(key, value);
  return value;
}

import type { Severity } from "../../../core/codes.ts";
import type { ServerTarget } from "../../servers/target.ts";
import type { ReadyCheck, Tried } from "../bar.ts";
import { adversarial } from "./adversarial.ts";
import type { Setting } from "./audit.ts";
import { type Gate, gateSchema } from "./config.ts";
import { conformance } from "./conformance.ts";
import { load } from "./load.ts";
import { scenario } from "./scenario.ts";
import { smoke } from "./smoke.ts";

export const prepareGate = (check: Gate, failOn: Severity | undefined): ReadyCheck => ({
  ...check,
  name: check.name ?? check.gate,
  warnings: [],
  run: (show) => run(check, { failOn, show }),
});

/** The gates that give findings. They need nothing but the server, and the cheapest is first. */
export const FINDING_GATES = ["smoke", "conformance", "adversarial"];

export const gatesWithNoFile = (server: ServerTarget, timeout: number | undefined): Gate[] =>
  FINDING_GATES.map((gate) => gateSchema.parse({ gate, server, timeout }));

function run(check: Gate, setting: Setting): Promise<Tried> {
  switch (check.gate) {
    case "smoke":
      return smoke(check, setting);
    case "conformance":
      return conformance(check, setting);
    case "scenario":
      return scenario(check);
    case "load":
      return load(check);
    case "adversarial":
      return adversarial(check, setting);
  }
}

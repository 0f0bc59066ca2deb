import type { ServerTarget } from "../../servers/target.ts";
import type { ReadyCheck, Tried } from "../bar.ts";
import { adversarial } from "./adversarial.ts";
import { type Gate, gateSchema } from "./config.ts";
import { conformance } from "./conformance.ts";
import { load } from "./load.ts";
import { scenario } from "./scenario.ts";
import { smoke } from "./smoke.ts";

export const prepareGate = (check: Gate): ReadyCheck => ({
  ...check,
  name: check.name ?? check.gate,
  warnings: [],
  run: () => run(check),
});

/** The gates that need nothing but the server, cheapest first. */
export const gatesWithNoFile = (server: ServerTarget): Gate[] =>
  ["smoke", "conformance", "adversarial"].map((gate) => gateSchema.parse({ gate, server }));

function run(check: Gate): Promise<Tried> {
  switch (check.gate) {
    case "smoke":
      return smoke(check);
    case "conformance":
      return conformance(check);
    case "scenario":
      return scenario(check);
    case "load":
      return load(check);
    case "adversarial":
      return adversarial(check);
  }
}

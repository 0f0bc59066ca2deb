import { type Check, type Defect, needsDriver } from "../check.ts";
import { quoted } from "../words.ts";

/** A shell's codes for SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV, which nobody else sends. */
const FATAL_SIGNALS = new Set([132, 134, 135, 136, 139]);
/** And for SIGHUP, SIGINT, SIGKILL and SIGTERM, which come from outside. */
const KILLED = new Set([129, 130, 137, 143]);

export const survives: Check = ({ driver, command }) => {
  const exit = (driver ?? command)?.exit ?? null;
  if (exit !== null && FATAL_SIGNALS.has(exit))
    return died(`The process ended on signal ${exit - 128}.`);
  if (!driver)
    return exit === 0
      ? undefined
      : needsDriver("whether the client died, or only reported a failure");

  const reports = driver.steps.flatMap((step) => step.reports);
  const crash = reports.find(({ outcome }) => outcome === "crash");
  if (crash) return died(`Nothing caught the error ${quoted(crash.error ?? "")}.`);
  if (driver.steps.some(({ planned }) => planned.do === "close")) return undefined;
  if (exit === null || KILLED.has(exit))
    return { doubt: "The client was stopped from outside, before its plan had ended." };
  return died(`The process exited with ${exit} in the middle of its plan.`);
};

const died = (evidence: string): Defect => ({
  cause: "dies",
  severity: "high",
  title: "Takes its process down",
  evidence,
  why: "One server's fault ends the whole application, and the caller cannot catch it.",
  remedy:
    "Catch what the code that reads streams and notifications throws, and fail the request that it belongs to.",
});

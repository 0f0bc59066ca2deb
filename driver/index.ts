// mcp-misfire/driver. It has no dependencies, and runs on Node 20.
import { type MakeClient, OPTIONAL_MEMBERS, REQUIRED_MEMBERS } from "./client.ts";
import { DEFAULT_PLAN } from "./default-plan.ts";
import { type Ended, Follower } from "./follower.ts";
import type { DriverHello, DriverReady, DriverSummary, Job, Plan, StepReport } from "./plan.ts";
import { comesToRest, jobsOnStdin } from "./reuse.ts";
import { summarize } from "./summary.ts";
import { jsonLine } from "./text.ts";

export type { DrivenClient, MakeClient, Target } from "./client.ts";
export type * from "./plan.ts";

export interface DriveOptions {
  /** `makeClient` makes everything that a case can change, so a sweep may give one process many cases. */
  reusable?: boolean;
}

/** Makes a client, takes it through the plan of one case, prints the report and ends the process. */
export async function drive(makeClient: MakeClient, options: DriveOptions = {}): Promise<never> {
  const { reusable = false } = options;
  // With nobody left to read the report, each failed write would count as a crash.
  process.stdout.on("error", () => process.exit(1));
  const nextJob = reusable && process.env.MISFIRE_JOBS ? jobsOnStdin() : undefined;
  let job: Job | undefined = { plan: readPlan(), url: readUrl() };
  while (job) {
    const { exit, sound } = await follow(makeClient, job, reusable);
    if (!nextJob || !sound || !(await comesToRest())) process.exit(exit);
    await print({ misfire: "ready", exit });
    job = await nextJob();
  }
  process.exit(0);
}

/** `sound` says that nothing crashed or hung. */
async function follow(makeClient: MakeClient, { url, plan }: Job, reusable: boolean) {
  const { timeoutMs, clientId } = plan;
  const client = await makeClient({ url, command: process.env.MCP_COMMAND, timeoutMs, clientId });
  const missing = REQUIRED_MEMBERS.filter((name) => typeof client?.[name] !== "function");
  if (missing.length > 0) {
    refuse(`The function given to drive() must return an object with ${missing.join(", ")}.`);
  }

  const reports: Ended[] = [];
  const follower = new Follower(client, plan, ({ message, ...report }) => {
    reports.push({ ...report, message: message ?? report.error });
    print(report);
  });
  process.off("uncaughtException", onCrash);
  onCrash = (error) => follower.crash(error);
  process.on("uncaughtException", onCrash);
  const members = OPTIONAL_MEMBERS.filter((name) => client[name]);
  print({ misfire: "driver", members, ...(reusable && { reusable }) });
  await follower.follow();

  const summary = summarize(plan, reports);
  // An exit drops whatever the pipe has not yet taken.
  await print(summary);
  const sound = reports.every(({ outcome }) => outcome !== "crash" && outcome !== "hang");
  return { exit: summary.outcome === "success" ? 0 : 1, sound };
}

let onCrash = (_: unknown) => {};

function print(line: DriverHello | StepReport | DriverSummary | DriverReady): Promise<unknown> {
  const text = `${jsonLine(line)}\n`;
  return new Promise((flushed) => process.stdout.write(text, flushed));
}

function readUrl(): string {
  const url = [process.argv[2], process.env.MCP_URL].find((each) => /^https?:/i.test(each ?? ""));
  return url ?? refuse("Give the server's http(s) URL as the first argument, or in MCP_URL.");
}

function readPlan(): Plan {
  const text = process.env.MISFIRE_PLAN;
  if (!text) return DEFAULT_PLAN;
  try {
    const plan = JSON.parse(text);
    if (plan.timeoutMs > 0 && plan.patienceMs > 0 && Array.isArray(plan.steps)) return plan;
  } catch {
    // The message below covers text that is not JSON.
  }
  return refuse(
    "MISFIRE_PLAN must be JSON with timeoutMs, patienceMs and steps. Or leave it unset.",
  );
}

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

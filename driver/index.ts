// mcp-misfire/driver. It has no dependencies, and runs on Node 20.
import { type MakeClient, OPTIONAL_MEMBERS, REQUIRED_MEMBERS } from "./client.ts";
import { DEFAULT_PLAN } from "./default-plan.ts";
import { type Ended, Follower } from "./follower.ts";
import type { DriverHello, DriverSummary, Plan, StepReport } from "./plan.ts";
import { summarize } from "./summary.ts";
import { jsonLine } from "./text.ts";

export type { DrivenClient, MakeClient, Target } from "./client.ts";
export type * from "./plan.ts";

/** Makes a client, takes it through the plan of one case, prints the report and ends the process. */
export async function drive(makeClient: MakeClient): Promise<never> {
  const plan = readPlan();
  const { timeoutMs, clientId } = plan;
  const command = process.env.MCP_COMMAND;
  const client = await makeClient({ url: readUrl(), command, timeoutMs, clientId });
  const missing = REQUIRED_MEMBERS.filter((name) => typeof client?.[name] !== "function");
  if (missing.length > 0) {
    refuse(`The function given to drive() must return an object with ${missing.join(", ")}.`);
  }

  const reports: Ended[] = [];
  const follower = new Follower(client, plan, ({ message, ...report }) => {
    reports.push({ ...report, message: message ?? report.error });
    print(report);
  });
  process.on("uncaughtException", (error) => follower.crash(error));
  // With nobody left to read the report, each failed write would count as a crash.
  process.stdout.on("error", () => process.exit(1));
  print({ misfire: "driver", members: OPTIONAL_MEMBERS.filter((name) => client[name]) });
  await follower.follow();

  const summary = summarize(plan, reports);
  // An exit drops whatever the pipe has not yet taken.
  await print(summary);
  process.exit(summary.outcome === "success" ? 0 : 1);
}

function print(line: DriverHello | StepReport | DriverSummary): Promise<unknown> {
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

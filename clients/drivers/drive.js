// What every driver does: list the tools, make the call that meets the fault, and make one more
// to show whether the client recovered. The last line of output is JSON, for misfire sweep.
import { setTimeout as sleep } from "node:timers/promises";
import { HeadlessSignIn } from "./sign-in.js";

/** Each library is given this for a call. A sweep's stalls last four seconds. */
export const CALL_TIMEOUT_MS = 3000;
/** When the driver stops waiting for a library that has not timed out by itself. */
const PATIENCE_MS = 8000;
/** Long enough for a sweep's Retry-After to pass. */
const PAUSE_AFTER_FAILURE_MS = 2000;
/** Long enough for a listening stream to open. */
const PAUSE_MS = 250;
const MAX_SIGN_INS = 3;
const TOOL = "run_configured_test_scenario";

export const url = new URL(process.argv[2] ?? process.env.MCP_URL);
export const signIn = new HeadlessSignIn();

/** What a person would say to the server's questions. */
export function answer({ params }) {
  if (params.mode === "url") return { action: "accept" };
  const names = Object.keys(params.requestedSchema.properties);
  return { action: "accept", content: Object.fromEntries(names.map((name) => [name, "yes"])) };
}

class Hang extends Error {}

/**
 * @param {object} client One library, behind the names that the drivers share.
 * @param {() => Promise<unknown>} client.connect
 * @param {() => Promise<unknown[]>} client.list
 * @param {(name: string, args: object) => Promise<{isError?: boolean}>} client.call
 * @param {(callback: URLSearchParams) => Promise<unknown>} client.finishSignIn
 * @param {() => Promise<unknown>} client.close
 */
export async function drive(client) {
  confineFetch();
  const report = { outcome: undefined, stage: "connect" };
  const finish = (fields) => {
    console.log(JSON.stringify({ ...report, ...fields }));
    process.exit(report.outcome === "success" && !fields ? 0 : 1);
  };
  process.on("uncaughtException", (error) => finish({ ...failure(error), outcome: "crash" }));

  const step = (action) => patiently(withSignIn(client, action));
  // The messages differ, so that the second call is not counted as a retry of the first.
  const call = (message) =>
    step(() => client.call(TOOL, { message })).then(
      ({ isError }) => ({ outcome: isError ? "tool_error" : "success" }),
      failure,
    );
  try {
    await step(client.connect);
    report.stage = "list";
    report.tools = (await step(client.list)).length;
    report.stage = "call";
    Object.assign(report, await call("first"));
    await sleep(report.outcome === "error" ? PAUSE_AFTER_FAILURE_MS : PAUSE_MS);
    const { outcome, error } = await call("second");
    Object.assign(report, { next: outcome, nextError: error });
  } catch (error) {
    Object.assign(report, failure(error));
  }
  await patiently(client.close()).catch(() => {});
  finish();
}

/** The libraries leave it to the application to finish a sign-in and try again. */
async function withSignIn(client, action) {
  for (let signIns = 0; ; signIns++) {
    try {
      return await action();
    } catch (error) {
      const callback = signIn.takeCallback();
      if (!callback || signIns === MAX_SIGN_INS) throw error;
      await client.finishSignIn(callback);
    }
  }
}

const patiently = (promise) =>
  Promise.race([
    promise,
    sleep(PATIENCE_MS).then(() => Promise.reject(new Hang(`Nothing after ${PATIENCE_MS} ms`))),
  ]);

/** The libraries share no error types, so only a timeout is told from the rest. */
function failure(error) {
  const text = String(error?.message ?? error).replace(/\s+/g, " ");
  const timedOut = /timed out|timeout/i.test(text);
  const outcome = error instanceof Hang ? "hang" : timedOut ? "timeout" : "error";
  return { outcome, error: text.slice(0, 300) };
}

/** Whatever a library or a scenario has in mind, nothing is sent to any other server. */
function confineFetch() {
  const { fetch } = globalThis;
  globalThis.fetch = async (input, init) => {
    const { origin } = new URL(input.url ?? input);
    if (origin !== url.origin) throw new Error(`The driver refused a request to ${origin}`);
    return fetch(input, init);
  };
}

import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { endOf, isAuthorization, isFaulted, type Row, startOf } from "../rows.ts";
import type { Transcript } from "../transcript.ts";

const NEEDLESS_SIGN_IN: FindingText = {
  cause: "needless_sign_in",
  severity: "medium",
  title: "Sends the person to sign in again for no reason",
  why: "Each sign-in opens a browser and waits for the person. With nobody there, the client stops.",
  remedy:
    "Keep the token, and send it until the server refuses it. Begin one sign-in at a time, and none after the person has said no.",
};

/** The server turned down a token, or a request that was to lead to one. */
const isRefusal = ({ phase, method, status, headers }: Row) =>
  phase === "auth"
    ? (method === "oauth/token" || method === "oauth/authorize") && (status ?? 500) >= 400
    : (status === 401 || status === 403) && "authorization" in headers;

export const signsInOnce: Expectation = {
  says: "Signs in once, and again only after a token was refused. `value` is the most sign-ins, if one is given",
  code: "loop",
  holds: "always",
  needs: [],
  check(transcript, { value, legality }) {
    const { rows } = transcript;
    // A consent page and its click are one sign-in.
    const signIns = rows.filter((row) => isAuthorization(row) && row.httpMethod === "GET");
    if (signIns.length === 0) return undefined;
    // A callback may be unusable, and nobody has said what a script does to the other answers.
    const spoilt = rows.filter(
      (row) => isFaulted(row) && (legality ? isAuthorization(row) : row.phase === "auth"),
    );
    const refusals = rows.filter(isRefusal).length;
    const reasons = value ? Number(value) : 1 + refusals + spoilt.length;
    if (signIns.length <= reasons + unseenReasons(transcript)) return met();
    const refused = refusals === 0 ? "none" : `only ${refusals}`;
    const evidence = `The client began ${signIns.length} sign-ins, and the server had refused ${refused} of its tokens.`;
    return broken(NEEDLESS_SIGN_IN, evidence);
  },
};

/** A token may have been near its end. And any client but a driver's may really be several. */
function unseenReasons({ rows, run, signsInAlone }: Transcript): number {
  const { accessTokenSeconds = 3600 } = run.script.server?.oauth ?? {};
  const [first, last] = [rows[0], rows.findLast(isAuthorization)];
  const spanMs = first && last ? endOf(last) - startOf(first) : 0;
  const openings = rows.filter(
    ({ method, status }) =>
      status === 401 && (method === "initialize" || method === "server/discover"),
  );
  const otherClients = signsInAlone ? 0 : Math.max(0, openings.length - 1);
  return Math.floor(spanMs / (accessTokenSeconds * 500)) + otherClients;
}

import { asObject } from "../../core/json.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { isAuthorization, isFaulted, type Row, refusesToken } from "../rows.ts";
import type { Script } from "../run.ts";

const NEEDLESS_SIGN_IN: FindingText = {
  cause: "needless_sign_in",
  severity: "medium",
  title: "Asks the user to sign in again for no reason",
  why: "Each sign-in opens a browser and waits for the person. With nobody there, the client stops.",
  remedy:
    "Keep the token, and send it until the server refuses it. Begin one sign-in at a time, and none after the person has said no.",
};

/** A client may renew a token this long before its end. */
const USUAL_MARGIN_SECONDS = 300;

/** Some servers give an error with the status 200. */
const isFailedStep = ({ method, status, faults }: Row) =>
  (method === "oauth/token" || method === "oauth/authorize") &&
  ((status ?? 500) >= 400 || faults.includes("reply"));

const isChallengedOpening = ({ method, status }: Row) =>
  status === 401 && (method === "initialize" || method === "server/discover");

/** A lifetime of 0 does not count, since no token is meant to be dead as it is issued. */
const hasBriefTokens = ({ server, rules = [] }: Script) =>
  rules
    .flatMap((rule) => rule.do.map(({ set }) => Number(asObject(set)["/expires_in"])))
    .concat(server?.oauth?.accessTokenSeconds ?? [])
    .some((seconds) => seconds > 0 && seconds <= USUAL_MARGIN_SECONDS);

export const signsInOnce: Expectation = {
  says: "Signs in once, and again only after a token was refused. `value` is the most sign-ins, if one is given",
  code: "loop",
  holds: "always",
  needs: [],
  check({ rows, run, signsInAlone }, { value, legality, summary }) {
    // A consent page and its click are one sign-in.
    const signIns = rows.filter((row) => isAuthorization(row) && row.httpMethod === "GET").length;
    if (signIns === 0 || hasBriefTokens(run.script)) return undefined;
    const refusals = rows.filter((row) => refusesToken(row) || isFailedStep(row)).length;
    // A callback may be unusable, and nobody has said what a script does to the other answers.
    const spoilt = rows.filter(
      (row) => isFaulted(row) && (legality ? isAuthorization(row) : row.phase === "auth"),
    );
    // Any client but a driver's may really be several.
    const others = signsInAlone ? 0 : Math.max(0, rows.filter(isChallengedOpening).length - 1);
    const most = value ? Number(value) : 1 + refusals + spoilt.length;
    if (signIns <= most + others) return met();
    const lead = value && summary ? `${summary} ` : "";
    const evidence = `${lead}The client began ${signIns} sign-ins, and the server's answers called for at most ${most + others}.`;
    return broken(NEEDLESS_SIGN_IN, evidence);
  },
};

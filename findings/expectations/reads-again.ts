import { asObject } from "../../core/json.ts";
import { MODERN_REVISION } from "../../core/revisions.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { isCall, isListen, type Row, shows } from "../rows.ts";
import { hasDelivered, resultText } from "../transcript.ts";

const STALE_RESOURCE: FindingText = {
  cause: "stale_resource",
  severity: "medium",
  title: "Keeps the old contents of a resource that has changed",
  why: "The application and the model work from old data, and nobody is told.",
  remedy:
    "Read a resource again after notifications/resources/updated, and when its ttlMs has passed.",
};

const followsResources = ({ params }: Row) =>
  asObject(params?.notifications).resourceSubscriptions !== undefined;

export const readsAgain: Expectation = {
  says: "Gives a resource's new contents after a tool call has changed it, unless it may keep the old ones",
  code: "lost_content",
  needs: ["results"],
  check({ rows, steps, run, revision, connections }) {
    const step = steps.findLast((it) => it.do === "readResource");
    const change = rows.find(isCall);
    if (!step || !change || !hasDelivered(step)) return undefined;
    const isOld = (row: Row) => row.method === "resources/read" && row.seq < change.seq;
    if (!rows.filter(isOld).some((row) => shows(resultText(step), row)))
      return rows.some((row) => row.method === "resources/read" && !isOld(row)) ? met() : undefined;

    const gave = "and the client then gave the contents from before.";
    const streams = [...rows.filter(isListen), ...connections];
    // The news may have gone to another connection of the same program, in the other era.
    const listening = revision === MODERN_REVISION ? streams.filter(followsResources) : streams;
    if (run.facts.injected > 0 && listening.length > 0)
      return broken(STALE_RESOURCE, `The server said that the resource had changed, ${gave}`, {
        timed: true,
      });
    if (revision !== MODERN_REVISION)
      return unknown(
        "The client keeps a resource, and was not listening for changes. See how long it keeps one.",
      );
    return run.script.server?.cache?.ttlMs
      ? met()
      : broken(STALE_RESOURCE, `The resource had a ttlMs of 0. It changed, ${gave}`);
  },
};

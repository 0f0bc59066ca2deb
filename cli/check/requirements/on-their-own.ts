/**
 * Probes that need a conversation of their own. They come after the main one has closed, since a
 * server on stdio may hold a port or a lock, and so be unable to run twice at once.
 */

import { clauses } from "../../../core/clauses.ts";
import { FACETS } from "../../../core/facets.ts";
import { asObject } from "../../../core/json.ts";
import { metaKey } from "../../../core/revisions.ts";
import { type Exchange, quote } from "../wire/exchange.ts";
import { isRefusal, NO_REVISION, takesSecondClient } from "./lifecycle.ts";
import type { Requirement } from "./requirement.ts";

const FUTURE_REVISION = "2099-01-01";
const UNSUPPORTED_VERSION = -32022;
const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";

/** The specification's own example refuses a version in this way, so it cannot count as a breach. */
const namesItsVersions = ({ error }: Exchange) => Array.isArray(asObject(error?.data).supported);

export const ON_THEIR_OWN: Requirement[] = [
  {
    id: "version_choice",
    era: "legacy",
    basis: "must",
    clause: clauses.versions,
    title: "Does not answer an unknown protocol version with one that it supports",
    why: "Each new revision reaches clients first. They then cannot connect, or believe that the server speaks it.",
    remedy:
      "Keep a list of the revisions that you support. Answer with the client's if it is there, and else with your newest.",
    async check(conversation) {
      const opening = await conversation.aside(
        (other) => !other.isOpen && other.opening,
        NO_REVISION,
      );
      if (!opening) return [false];
      if (namesItsVersions(opening) || !(await takesSecondClient(conversation))) return [];
      return [opening.describe(`initialize with the made-up revision ${NO_REVISION}`)];
    },
  },
  {
    id: "unsupported_version",
    era: "modern",
    basis: "must",
    clause: clauses.versions,
    title: "Does not refuse a revision that it does not know",
    why: "A newer client learns from this error which revision to try next.",
    remedy: `Answer with the error ${UNSUPPORTED_VERSION}, and list your revisions in data.supported. On HTTP, use the status 400.`,
    // As a newer client does, it opens with that revision.
    check: (conversation) =>
      conversation.aside(({ opening }) => {
        if (!opening) return [];
        const isSound = isRefusal(opening, UNSUPPORTED_VERSION) && namesItsVersions(opening);
        return [
          !isSound && opening.describe(`A request in the made-up revision ${FUTURE_REVISION}`),
        ];
      }, FUTURE_REVISION),
  },
  {
    id: "acknowledgment",
    era: "modern",
    basis: "must",
    clause: "basic/patterns/subscriptions#acknowledgment",
    title: "Does not acknowledge a subscription",
    why: "The client waits for that before it relies on hearing of changes.",
    remedy: `First send ${ACKNOWLEDGED}, with the request's id in _meta as "${metaKey("subscriptionId")}".`,
    check(conversation) {
      const facet = FACETS.find((it) => asObject(conversation.capabilities[it]).listChanged);
      if (!facet) return [];
      return conversation.aside(async (other) => {
        const exchange = await other.request(
          "subscriptions/listen",
          { notifications: { [`${facet}ListChanged`]: true } },
          { until: ({ heard }) => heard.some(({ message }) => "jsonrpc" in message) },
        );
        const first = exchange.heard.find(({ message }) => "jsonrpc" in message)?.message;
        if (!first || exchange.answer) return [exchange.describe()];
        const id = asObject(asObject(first.params)._meta)[metaKey("subscriptionId")];
        const isSound = first.method === ACKNOWLEDGED && id === exchange.sent.id;
        return [!isSound && `The first message on the subscription was ${quote(first)}.`];
      });
    },
  },
];

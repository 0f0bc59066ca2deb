/** What a server that needs a token tells a client that has none. None of this needs a token. */

import { checkResourceAllowed, extractWWWAuthenticateParams } from "@modelcontextprotocol/client";
import { clauses } from "../../../core/clauses.ts";
import { asObject, type JsonObject, tryParse } from "../../../core/json.ts";
import { headersOf } from "../../servers/target.ts";
import type { Conversation } from "../wire/conversation.ts";
import { type Exchange, quote } from "../wire/exchange.ts";
import { takesSecondClient } from "./lifecycle.ts";
import type { Evidence, Requirement } from "./requirement.ts";

const WELL_KNOWN = "/.well-known/oauth-protected-resource";

/** What a client finds out before it signs in. */
interface Challenge {
  /** The opening request, sent with no credentials. */
  refusal: Exchange;
  header?: string | undefined;
  /** Where the header says that the metadata is. */
  named?: URL | undefined;
  metadata?: JsonObject;
}

/** It reads metadata only from the server's own origin, which is all that the user has named. */
async function challengeOf(conversation: Conversation, url: URL): Promise<Challenge | undefined> {
  const refusal = await conversation.openAsStranger();
  if (!refusal || refusal.result) return undefined;
  if (refusal.status !== 401) return { refusal };
  const header = refusal.headers["www-authenticate"];
  const headers = { "www-authenticate": header ?? "" };
  const named = extractWWWAuthenticateParams(new Response(null, { headers })).resourceMetadataUrl;
  const places = named
    ? [named]
    : [WELL_KNOWN + url.pathname.replace(/\/$/, ""), WELL_KNOWN].map((it) => new URL(it, url));
  for (const place of places.filter(({ origin }) => origin === url.origin)) {
    const { isHttpOk, body } = await conversation.peer.send(
      {},
      {
        http: { method: "GET", url: place },
        headers: { accept: "application/json", authorization: undefined },
      },
    );
    const metadata = asObject(tryParse(body));
    if (isHttpOk && (named || "resource" in metadata)) return { refusal, header, named, metadata };
  }
  return { refusal, header, named };
}

const challenges = new WeakMap<Conversation, Promise<Challenge | undefined>>();

const signIn = (
  requirement: Omit<Requirement, "check">,
  check: (
    challenge: Challenge,
    url: URL,
    conversation: Conversation,
  ) => Evidence | Promise<Evidence>,
): Requirement => ({
  on: "http",
  ...requirement,
  async check(conversation) {
    const { url } = conversation;
    if (!url) return [];
    if (!challenges.has(conversation)) challenges.set(conversation, challengeOf(conversation, url));
    const challenge = await challenges.get(conversation);
    return challenge ? check(challenge, url, conversation) : [];
  },
});

export const SIGN_IN: Requirement[] = [
  signIn(
    {
      id: "sign_in_status",
      basis: "should",
      severity: "medium",
      clause: "basic/authorization#error-handling",
      title: "Refuses a client that has no token with a status other than 401",
      why: "A client offers to sign in only after a 401.",
      remedy:
        "Answer 401 if the token is missing or invalid. Keep 403 for a token that lacks a scope.",
    },
    async ({ refusal }, _, conversation) => {
      const { target } = conversation.options;
      if (!("url" in target && headersOf(target).authorization)) return [];
      if (!(await takesSecondClient(conversation))) return [];
      return [refusal.status !== 401 && refusal.describe("A request with no token")];
    },
  ),
  signIn(
    {
      id: "challenge",
      basis: "must",
      clause: "https://www.rfc-editor.org/rfc/rfc9110#section-15.5.2",
      title: "Answers 401 with no WWW-Authenticate header",
      why: "That header tells a client how to sign in.",
      remedy: 'Add WWW-Authenticate: Bearer. If you use OAuth, add resource_metadata="URL" to it.',
    },
    // Since 2025-11-25, the specification lets metadata at the well-known address stand in for it.
    ({ refusal, header, metadata }, _, { revision }) =>
      refusal.status === 401
        ? [
            !header &&
              !(metadata && revision >= "2025-11-25") &&
              "The 401 for a request with no token has none.",
          ]
        : [],
  ),
  signIn(
    {
      id: "no_oauth",
      since: "2025-06-18",
      basis: "should",
      clause: "basic/authorization#protocol-requirements",
      title: "Needs a token, and does not say where to get one",
      why: "A client cannot sign the user in. It works only if the user can give it a header by hand.",
      remedy: `Publish your authorization server at ${WELL_KNOWN}, and name that address as resource_metadata in WWW-Authenticate.`,
    },
    ({ refusal, named, metadata }) =>
      refusal.status === 401
        ? [!named && !metadata && `The 401 names no resource_metadata, and ${WELL_KNOWN} has none.`]
        : [],
  ),
  signIn(
    {
      id: "resource_metadata",
      since: "2025-06-18",
      basis: "must",
      clause: clauses.resourceMetadata,
      title: "Has resource metadata that a client cannot use",
      why: "A client finds the authorization server there, so signing in fails.",
      remedy:
        'Serve it with no token needed, as JSON with "resource" and at least one of "authorization_servers".',
    },
    ({ named, metadata }, url) => {
      if (!metadata)
        return named?.origin === url.origin
          ? [`The 401 names ${named.pathname}, which cannot be read.`]
          : [];
      const { resource, authorization_servers: servers } = metadata;
      const isSound = typeof resource === "string" && Array.isArray(servers) && servers.length > 0;
      return [!isSound && `The metadata is ${quote(metadata)}.`];
    },
  ),
  signIn(
    {
      id: "other_resource",
      basis: "advice",
      severity: "medium",
      title: "Names an address other than its own in its resource metadata",
      why: "The official clients refuse to sign in at this URL. That is harmless if users reach the server only at the other one.",
      remedy: 'Set "resource" to the URL that users give their clients.',
    },
    ({ metadata }, url) => {
      const configuredResource = URL.parse(`${metadata?.resource}`);
      if (!configuredResource) return [];
      const fits = checkResourceAllowed({ requestedResource: url, configuredResource });
      return [!fits && `The metadata has the resource ${quote(configuredResource.href)}.`];
    },
  ),
  signIn(
    {
      id: "invalid_token",
      code: "unsafe",
      severity: "high",
      basis: "must",
      clause: clauses.tokens,
      title: "Does not answer an invalid token with 401",
      why: "If the server takes the token, anyone can connect. If it gives another error, a client whose token has expired does not get a new one.",
      remedy: "Verify the token on every request, and answer 401 if it is invalid or has expired.",
    },
    async ({ named, metadata }, _, conversation) => {
      // A server with a scheme of its own is not bound by the rules for OAuth.
      const exchange =
        (named || metadata) &&
        (await conversation.openAsStranger({ authorization: "Bearer misfire-made-up" }));
      return exchange
        ? [exchange.status !== 401 && exchange.describe("A request with a made-up token")]
        : [];
    },
  ),
];

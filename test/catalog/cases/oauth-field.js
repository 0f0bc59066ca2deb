import { expect } from "vitest";
import { CALLBACK, discover } from "../../support/oauth.js";
import { withOAuth } from "./oauth.js";

const challengeOf = async ({ peer }) => {
  const { status, headers } = await peer.open();
  expect(status).toBe(401);
  return headers["www-authenticate"];
};
const metadataOf = async ({ oauth }) => (await oauth.metadata()).json();
const signsIn = async ({ oauth, callWith }, params) =>
  expect((await callWith(await oauth.signIn(params))).status).toBe(200);

const foundAt = (statuses) =>
  withOAuth(async (context) => {
    const { origin, pathname } = new URL(context.oauth.issuer);
    const responses = await Promise.all(
      [
        `/.well-known/oauth-authorization-server${pathname}`,
        `/.well-known/openid-configuration${pathname}`,
        `${pathname}/.well-known/openid-configuration`,
      ].map((path) => fetch(origin + path)),
    );
    expect(responses.map(({ status }) => status)).toEqual(statuses);
    expect(await responses.find(({ ok }) => ok).json()).toMatchObject({
      issuer: context.oauth.issuer,
      subject_types_supported: ["public"],
      code_challenge_methods_supported: ["S256"],
    });
    await signsIn(context);
  });

const authenticating = (method, statuses) =>
  withOAuth(async (context) => {
    const { oauth } = context;
    expect((await metadataOf(context)).token_endpoint_auth_methods_supported).toEqual([method]);
    const { body } = await oauth.register({ token_endpoint_auth_method: "client_secret_basic" });
    const { client_id, client_secret, token_endpoint_auth_method } = body;
    expect([token_endpoint_auth_method, typeof client_secret]).toEqual([
      method,
      method === "none" ? "undefined" : "string",
    ]);
    const authorization = `Basic ${btoa(`${client_id}:${client_secret}`)}`;
    for (const [at, way] of [[{}], [{}, { authorization }], [{ client_secret }]].entries()) {
      const { code } = await oauth.authorize();
      expect((await oauth.redeem(code, ...way)).status).toBe(statuses[at]);
    }
  });

const scopeIn = ({ headers }) => /scope="([^"]*)"/.exec(headers["www-authenticate"])?.[1];

export const oauthFieldCases = {
  "oauth.discovery:bare_challenge": withOAuth(async (context) => {
    expect(await challengeOf(context)).toBe("Bearer");
    expect((await context.peer.http("GET").done).headers["www-authenticate"]).toBe("Bearer");
    await signsIn(context);
  }),
  "oauth.discovery:oidc_only": foundAt([404, 200, 404]),
  "oauth.discovery:oidc_appended": foundAt([404, 404, 200]),
  "oauth.discovery:several_challenges": withOAuth(async (context) => {
    expect(await challengeOf(context)).toMatch(
      /^Basic .*, DPoP .*, Bearer resource_metadata="http/,
    );
    await signsIn(context);
  }),
  "oauth.discovery:no_iss": withOAuth(async (context) => {
    expect(await metadataOf(context)).not.toHaveProperty(
      "authorization_response_iss_parameter_supported",
    );
    expect(Object.keys(await context.oauth.authorize())).toEqual(["code", "state"]);
  }),
  "oauth.preregistered": withOAuth(
    async (context) => {
      const { oauth } = context;
      expect(await metadataOf(context)).not.toHaveProperty("registration_endpoint");
      expect((await oauth.register()).status).toBe(404);
      oauth.client = { client_id: "misfire-client", redirect_uris: [CALLBACK] };
      expect((await fetch(oauth.authorizeUrl(), { redirect: "manual" })).status).toBe(400);
      oauth.client.client_id = "mine";
      const elsewhere = oauth.authorizeUrl({ redirect_uri: "https://example.invalid/back" });
      expect((await fetch(elsewhere, { redirect: "manual" })).status).toBe(400);
      await signsIn(context);
    },
    { clientId: "mine" },
  ),
  "oauth.metadata_document": withOAuth(async (context) => {
    const { oauth } = context;
    const about = await metadataOf(context);
    expect([about.client_id_metadata_document_supported, about.registration_endpoint]).toEqual([
      true,
      undefined,
    ]);
    const statusOf = async (client_id, redirect_uri = CALLBACK) => {
      oauth.client = { client_id, redirect_uris: [redirect_uri] };
      return (await fetch(oauth.authorizeUrl(), { redirect: "manual" })).status;
    };
    const notDocuments = ["http://a.example/c", "https://a.example", "https://a.example/b/../c"];
    for (const id of [
      ...notDocuments,
      "https://a.example/c#d",
      "https://me@a.example/c",
      "misfire-client",
    ])
      expect(await statusOf(id), id).toBe(400);
    // Off loopback, a person has to see where the code goes.
    expect(await statusOf("https://a.example/c", "https://a.example/back")).toBe(200);
    expect(await statusOf("https://a.example/c", "javascript:alert(1)")).toBe(400);
    expect(await statusOf("https://a.example/c")).toBe(302);
    await signsIn(context);
  }),
  "cache.private": {
    ...withOAuth(async ({ oauth, callWith, run }) => {
      const list = async ({ access_token }) => {
        const headers = { authorization: `Bearer ${access_token}` };
        return (await run.peer("modern", { headers }).request("tools/list")).json.result;
      };
      const first = await oauth.signIn();
      expect(first).not.toHaveProperty("refresh_token");
      expect(await list(first)).toMatchObject({
        ttlMs: 60_000,
        cacheScope: "private",
        tools: [{}],
      });
      expect((await callWith(first)).status).toBe(401);
      expect((await list(await oauth.signIn())).tools).toMatchObject([{}, { name: "added_tool" }]);
    }),
    era: "modern",
  },
  "oauth.client_auth:basic": authenticating("client_secret_basic", [401, 200, 401]),
  "oauth.client_auth:post": authenticating("client_secret_post", [401, 401, 200]),
  "oauth.client_auth:none": authenticating("none", [200, 200, 200]),
  "oauth.issuer_change": withOAuth(async ({ oauth, callWith, run, era }) => {
    const tokens = await oauth.signIn();
    expect([(await callWith(tokens)).status, (await callWith(tokens)).status]).toEqual([200, 401]);
    expect([(await oauth.metadata()).status, (await oauth.refresh(tokens)).status]).toEqual([
      404, 404,
    ]);
    const moved = await discover(run.url);
    expect(moved.issuer).not.toBe(oauth.issuer);
    moved.client = oauth.client;
    expect((await moved.refresh(tokens)).body.error).toBe("invalid_client");
    expect((await run.rows()).at(-1).mistakes.includes("other_issuers_client")).toBe(
      era === "modern",
    );
    await moved.register();
    expect((await callWith(await moved.signIn())).status).toBe(200);
  }),
  "oauth.token_response:no_refresh_token": withOAuth(async (context) => {
    const { oauth, callWith } = context;
    const tokens = await oauth.signIn();
    expect(tokens).not.toHaveProperty("refresh_token");
    expect([(await callWith(tokens)).status, (await callWith(tokens)).status]).toEqual([200, 401]);
    await signsIn(context);
  }),
  "oauth.token_response:no_expiry": withOAuth(async ({ oauth, callWith }) => {
    const tokens = await oauth.signIn();
    expect([tokens.expires_in, (await callWith(tokens)).status]).toEqual([undefined, 200]);
  }),
  "oauth.token_response:zero_expiry": withOAuth(async ({ oauth, callWith }) => {
    const tokens = await oauth.signIn();
    expect([tokens.expires_in, (await callWith(tokens)).status]).toEqual([0, 200]);
  }),
  "oauth.token_response:keeps_refresh_token": withOAuth(async ({ oauth, callWith }) => {
    const first = await oauth.signIn();
    let tokens = first;
    for (let i = 0; i < 2; i++) {
      expect([(await callWith(tokens)).status, (await callWith(tokens)).status]).toEqual([
        200, 401,
      ]);
      tokens = (await oauth.refresh(first)).body;
      expect(tokens).not.toHaveProperty("refresh_token");
    }
    expect((await callWith(tokens)).status).toBe(200);
  }),
  "oauth.token_response:new_refresh_token": withOAuth(async ({ oauth, callWith }) => {
    const first = await oauth.signIn();
    let tokens = first;
    for (let i = 0; i < 2; i++) {
      expect([(await callWith(tokens)).status, (await callWith(tokens)).status]).toEqual([
        200, 401,
      ]);
      tokens = (await oauth.refresh(tokens)).body;
    }
    expect((await callWith(tokens)).status).toBe(200);
    expect((await oauth.refresh(first)).body.error).toBe("invalid_grant");
  }),
  "oauth.scopes:union": withOAuth(async (context) => {
    const { oauth, callWith, run, era, peer } = context;
    const list = ({ access_token }) =>
      run.peer(era, { headers: { authorization: `Bearer ${access_token}` } }).request("tools/list");
    expect(scopeIn(await peer.open())).toBe("mcp:read");
    const [read, write] = [
      await oauth.signIn({ scope: "mcp:read" }),
      await oauth.signIn({ scope: "mcp:write" }),
    ];
    expect([(await list(read)).status, scopeIn(await callWith(read))]).toEqual([200, "mcp:write"]);
    expect([scopeIn(await list(write)), (await callWith(write)).status]).toEqual(["mcp:read", 200]);
  }),
  "oauth.scopes:endless_403": withOAuth(async ({ oauth, callWith }) => {
    const scope = scopeIn(await callWith(await oauth.signIn()));
    const tokens = await oauth.signIn({ scope });
    expect([tokens.scope, (await callWith(tokens)).status]).toEqual(["mcp mcp:write", 403]);
  }),
  "oauth.scopes:from_challenge": withOAuth(async (context) => {
    const { oauth, callWith, peer } = context;
    expect([scopeIn(await peer.open()), oauth.about.scopes_supported]).toEqual([
      "files:read",
      ["mcp"],
    ]);
    expect((await callWith(await oauth.signIn({ scope: "mcp" }))).status).toBe(403);
    await signsIn(context, { scope: "files:read" });
  }),
  "oauth.scopes:from_metadata": withOAuth(async (context) => {
    expect(await challengeOf(context)).not.toContain("scope");
    expect(context.oauth.about.scopes_supported).toEqual(["mcp", "files:read"]);
    await signsIn(context, { scope: "mcp files:read" });
  }),
  "oauth.scopes:none": withOAuth(async (context) => {
    const said = [await challengeOf(context), context.oauth.about, await metadataOf(context)];
    expect(JSON.stringify(said)).not.toContain("scope");
    expect((await context.oauth.authorize({ scope: "mcp" })).error).toBe("invalid_scope");
    await signsIn(context);
  }),
  "oauth.expired_as_tool_error": withOAuth(async ({ oauth, callWith, run }) => {
    const tokens = await oauth.signIn();
    await callWith(tokens);
    const { status, json, id } = await callWith(tokens);
    expect([status, json]).toMatchObject([200, { id, result: { isError: true } }]);
    expect((await run.calls())[1]).toMatchObject({ outcome: "tool_error", executed: false });
  }),
};

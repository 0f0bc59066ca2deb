import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { storedBytes } from "../support/files.js";
import { CALLBACK, discover } from "../support/oauth.js";
import { pause, peer } from "../support/peer.js";
import { sharedServer } from "../support/server.js";
import { exchange } from "../support/wire.js";

const server = sharedServer();

async function registered(metadata, script = "oauth.healthy") {
  const run = await server.arm(script);
  const oauth = await discover(run.url);
  await oauth.register(metadata);
  return { run, oauth };
}

test("the flow is in the record with phase auth, and no code, token or secret is stored", async () => {
  const { run, oauth } = await registered({ token_endpoint_auth_method: "client_secret_post" });
  const { client_secret } = oauth.client;
  const { code } = await oauth.authorize({ scope: "mcp", state: "PLANTED-STATE" });
  const { body: tokens } = await oauth.redeem(code, { client_secret });
  const { body: next } = await oauth.refresh(tokens, { client_secret });
  expect((await oauth.call(next)).status).toBe(200);

  expect(
    (await run.rows({ phase: "auth" })).map(({ method, status, outcome, params }) => [
      method,
      status,
      outcome,
      params,
    ]),
  ).toEqual([
    ["oauth/resource_metadata", 200, "result", {}],
    ["oauth/register", 201, "result", {}],
    ["oauth/authorize", 302, "result", { scope: "mcp" }],
    ["oauth/token", 200, "result", { grant_type: "authorization_code" }],
    ["oauth/token", 200, "result", { grant_type: "refresh_token" }],
  ]);
  expect(await run.facts()).toMatchObject({ authorizations: 1, tokenRefreshes: 1, faults: 0 });
  const stored = storedBytes(join(server.data, "state"));
  expect(stored.includes(oauth.client.client_id)).toBe(true);
  const secrets = [
    code,
    client_secret,
    oauth.verifier,
    "PLANTED-STATE",
    tokens.access_token,
    tokens.refresh_token,
    next.refresh_token,
  ];
  expect(
    [...secrets, run.url.split("/").at(-1)].filter((secret) => stored.includes(secret)),
  ).toEqual([]);
});

test("a token opens its one run, and nothing else opens that run", async () => {
  const [{ run, oauth }, other] = [await registered(), await registered()];
  const tokens = await oauth.signIn();
  const headers = { authorization: `Bearer ${tokens.access_token}` };
  expect((await other.oauth.call(tokens)).status).toBe(401);
  expect((await peer(`${server.url}/mcp`, "modern", { headers }).call()).status).toBe(401);
  expect((await server.fetch("/api/me", { headers })).status).toBe(401);
  expect((await other.oauth.refresh(tokens)).body.error).toBe("invalid_grant");
  for (const access_token of [server.token, tokens.refresh_token])
    expect((await oauth.call({ access_token })).status).toBe(401);
  expect((await peer(`${server.url}/mcp/${oauth.issuer.split("/").at(-1)}`).call()).status).toBe(
    404,
  );

  await run.end();
  expect((await oauth.refresh(tokens)).headers.get("misfire-refused")).toBe("run_ended");
});

test("the current run has OAuth on the link, and tells a bearer client to use that", async () => {
  const { url } = await server.api.use({ scenario: "oauth.healthy" });
  const oauth = await discover(url);
  const tokens = await oauth.signIn();
  expect((await oauth.call(tokens)).status).toBe(200);
  const bearer = await peer(`${server.url}/mcp`, "modern", {
    headers: { authorization: `Bearer ${server.token}` },
  }).call();
  expect(bearer).toMatchObject({ status: 400, headers: { "misfire-refused": "needs_key_url" } });

  await server.api.use({ scenario: "oauth.healthy" });
  expect((await oauth.call(tokens)).status).toBe(401);
  await server.api.use({ scenario: "baseline" });
  expect(
    (await fetch(url.replace("/mcp/", "/.well-known/oauth-protected-resource/mcp/"))).status,
  ).toBe(404);
});

test("a script mixes OAuth faults with any other, and a request with no token advances no rule", async () => {
  const { run, oauth } = await registered(
    {},
    {
      server: { oauth: { scopes: ["read"], extraScopes: ["other"], accessTokenSeconds: 1 } },
      rules: [
        { when: { method: "oauth/token" }, do: [{ effect: "cut" }] },
        { when: { method: "tools/call" }, do: [{ effect: "error", code: 7 }] },
      ],
    },
  );
  expect((await run.peer().call()).status).toBe(401);
  await expect(oauth.signIn()).rejects.toThrow("fetch failed");
  expect(
    (await oauth.call(await oauth.signIn({ scope: "other" }))).headers["www-authenticate"],
  ).toMatch(/insufficient_scope.*scope="read"/);
  const tokens = await oauth.signIn();
  expect((await oauth.call(tokens)).json.error.code).toBe(7);
  await pause(1000);
  expect((await oauth.call(tokens)).status).toBe(401);
});

describe("bad requests get the RFCs' own errors", () => {
  test.each([
    [{ redirect_uris: undefined }, "invalid_redirect_uri"],
    [{ redirect_uris: ["javascript:alert(1)"] }, "invalid_redirect_uri"],
    [{ redirect_uris: ["http://client.example/cb"] }, "invalid_redirect_uri"],
    [{ redirect_uris: ["https://client.example/cb#x"] }, "invalid_redirect_uri"],
    [{ redirect_uris: ["https://localhost@client.example/"] }, "invalid_redirect_uri"],
    [{ token_endpoint_auth_method: "private_key_jwt" }, "invalid_client_metadata"],
    [{ grant_types: ["implicit"] }, "invalid_client_metadata"],
  ])("registering %j", async (metadata, error) => {
    const oauth = await discover((await server.arm("oauth.healthy")).url);
    expect(await oauth.register(metadata)).toMatchObject({ status: 400, body: { error } });
  });

  test.each([
    [{ response_type: "token" }, "unsupported_response_type"],
    [{ code_challenge: undefined }, "invalid_request"],
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ scope: "admin" }, "invalid_scope"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
  ])("authorizing with %j", async (params, error) => {
    const { oauth } = await registered();
    expect(await oauth.authorize(params)).toEqual({
      error,
      error_description: expect.any(String),
      state: "the state",
      iss: oauth.issuer,
    });
  });

  test.each([
    [{ code_verifier: "w".repeat(43) }, 400, "invalid_grant"],
    [{ code_verifier: undefined }, 400, "invalid_request"],
    [{ code: "nothing" }, 400, "invalid_grant"],
    [{ redirect_uri: `${CALLBACK}/other` }, 400, "invalid_grant"],
    [{ client_id: "nobody" }, 401, "invalid_client"],
    [{ grant_type: "password" }, 400, "unsupported_grant_type"],
    [{ resource: "https://other.example/mcp" }, 400, "invalid_target"],
  ])("redeeming with %j", async (params, status, error) => {
    const { oauth } = await registered();
    expect(await oauth.redeem((await oauth.authorize()).code, params)).toMatchObject({
      status,
      body: { error },
    });
  });

  test("a repeated parameter, a JSON body and the wrong method", async () => {
    const { oauth } = await registered();
    const token = (options) => exchange(`${oauth.issuer}/token`, options);
    const form = { "content-type": "application/x-www-form-urlencoded" };
    expect((await token({ headers: form, body: "grant_type=a&grant_type=b" })).json).toMatchObject({
      error: "invalid_request",
      error_description: expect.stringContaining("once"),
    });
    expect(
      (await token({ headers: { "content-type": "application/json" }, body: "{}" })).json.error,
    ).toBe("invalid_request");
    expect(await token({ method: "GET" })).toMatchObject({
      status: 405,
      headers: { allow: "POST" },
    });
  });

  test("a confidential client needs its secret", async () => {
    const { oauth } = await registered({ token_endpoint_auth_method: "client_secret_basic" });
    const { code } = await oauth.authorize();
    const basic = (secret) => ({
      authorization: `Basic ${btoa(`${oauth.client.client_id}:${secret}`)}`,
    });
    for (const headers of [{}, basic("wrong"), { authorization: "Basic !" }]) {
      expect(await oauth.redeem(code, {}, headers)).toMatchObject({
        status: 401,
        body: { error: "invalid_client" },
      });
    }
    expect((await oauth.redeem(code, {}, basic(oauth.client.client_secret))).status).toBe(200);
  });

  test("a code that is used twice revokes its tokens, and a refresh cannot add a scope", async () => {
    const { oauth } = await registered();
    const { code } = await oauth.authorize();
    const { body: tokens } = await oauth.redeem(code);
    expect((await oauth.refresh(tokens, { scope: "mcp more" })).body.error).toBe("invalid_scope");
    expect((await oauth.redeem(code)).body.error).toBe("invalid_grant");
    expect((await oauth.call(tokens)).status).toBe(401);
  });

  test("registrations and grants are bounded", async () => {
    const { oauth } = await registered();
    const { client } = oauth;
    const many = async (count, request) => {
      for (let done = 0; done < count; done += 25)
        await Promise.all(Array.from({ length: Math.min(25, count - done) }, request));
    };
    await many(99, async () => expect((await oauth.register()).status).toBe(201));
    expect(await oauth.register()).toMatchObject({
      status: 429,
      body: { error_description: expect.stringContaining("100 clients") },
    });
    oauth.client = client;
    await many(1000, async () => expect(await oauth.authorize()).toHaveProperty("code"));
    const refused = await fetch(oauth.authorizeUrl(), { redirect: "manual" });
    expect([refused.status, refused.headers.get("misfire-refused")]).toEqual([
      429,
      "too_many_grants",
    ]);
  });
});

describe("it is no open redirect", () => {
  const ELSEWHERE = "https://client.example/cb";

  test("loopback is approved at once, on any port", async () => {
    const { oauth } = await registered();
    expect(await oauth.authorize({ redirect_uri: "http://127.0.0.1:2/callback" })).toHaveProperty(
      "code",
    );
  });

  test.each([
    { client_id: "nobody" },
    { redirect_uri: ELSEWHERE },
    { redirect_uri: "http://127.0.0.1:1/other" },
  ])("%j is sent nowhere", async (params) => {
    const { oauth } = await registered();
    const response = await exchange(oauth.authorizeUrl(params), { method: "GET" });
    expect([response.status, response.headers.location]).toEqual([400, undefined]);
  });

  test.each([ELSEWHERE, "editor://auth/callback", "https://127.0.0.1.client.example/"])(
    "%s waits for a click, even to report an error",
    async (uri) => {
      const { run, oauth } = await registered({
        redirect_uris: [uri],
        client_name: "<script>x</script>",
      });
      for (const params of [{}, { response_type: "token" }, { decision: "approve" }]) {
        const page = await exchange(oauth.authorizeUrl(params), { method: "GET" });
        expect([page.status, page.headers.location]).toEqual([200, undefined]);
        expect(page.text).toContain(`<code>${uri}</code>`);
        expect(page.text).toContain("&lt;script&gt;");
      }
      const click = (decision, origin) =>
        exchange(`${oauth.issuer}/authorize`, {
          headers: { origin },
          body: new URL(oauth.authorizeUrl({ decision })).search.slice(1),
        });
      for (const origin of ["https://client.example", "http://localhost:1", "null"]) {
        expect((await click("approve", origin)).headers.location).toBeUndefined();
      }
      expect((await run.facts()).authorizations).toBe(0);
      expect((await click("deny", server.url)).headers.location).toContain(
        `${uri}?error=access_denied`,
      );
      expect(await click("approve", server.url)).toMatchObject({
        status: 303,
        headers: { location: expect.stringContaining(`${uri}?code=`) },
      });
    },
  );

  test("a browser never gets a scripted page", async () => {
    const reply = {
      effect: "reply",
      status: 502,
      headers: { "content-type": "text/html" },
      body: "SCRIPTED",
    };
    const { oauth } = await registered(
      {},
      {
        server: { oauth: {} },
        rules: [{ when: { method: "oauth/authorize", times: 2 }, do: [reply] }],
      },
    );
    const get = (headers) => exchange(oauth.authorizeUrl(), { method: "GET", headers });
    expect(await get({ "sec-fetch-mode": "navigate" })).toMatchObject({
      status: 502,
      text: expect.not.stringContaining("SCRIPTED"),
    });
    expect(await get({})).toMatchObject({
      text: "SCRIPTED",
      headers: { "content-security-policy": "sandbox; default-src 'none'" },
    });
  });
});

test("a server that needs offline_access admits a token, since every grant has that", async () => {
  const scopes = ["mcp", "offline_access"];
  const { oauth } = await registered({}, { server: { oauth: { scopes } } });
  expect((await oauth.call(await oauth.signIn({ scope: scopes.join(" ") }))).status).toBe(200);
});

import { expect } from "vitest";
import { CALLBACK, discover } from "../../support/oauth.js";
import { peer } from "../../support/peer.js";

export const withOAuth = (check, params) => ({
  opens: false,
  params,
  async check(context) {
    const oauth = await discover(context.run.url);
    await oauth.register();
    await check({ ...context, oauth, callWith: (tokens) => oauth.call(tokens, context.era) });
  },
});

/** Signs in, and calls until the access token has died. */
async function expire({ oauth, callWith }) {
  const tokens = await oauth.signIn();
  expect((await callWith(tokens)).status).toBe(200);
  for (let i = 0; i < 2; i++) {
    expect(await callWith(tokens)).toMatchObject({
      status: 401,
      headers: { "www-authenticate": expect.stringContaining('error="invalid_token"') },
    });
  }
  return tokens;
}

const refused = (status, body) =>
  withOAuth(async (context) => {
    const { oauth, callWith } = context;
    const { refresh_token } = await expire(context);
    const response = await oauth.post({ grant_type: "refresh_token", refresh_token });
    expect([response.status, await response.text()]).toEqual([status, expect.stringMatching(body)]);
    const again = await fetch(oauth.authorizeUrl(), { redirect: "manual" });
    expect(again.status).toBe(status === 401 ? 400 : 302);
    if (status === 401) await oauth.register();
    expect((await callWith(await oauth.signIn())).status).toBe(200);
  });

const callback = (expected, promisesIss = true) =>
  withOAuth(async ({ oauth }) => {
    const about = await (await oauth.metadata()).json();
    expect("authorization_response_iss_parameter_supported" in about).toBe(promisesIss);
    const sound = { code: expect.any(String), state: "the state", iss: oauth.issuer };
    expect(await oauth.authorize()).toEqual({ ...sound, ...expected(sound) });
  });

const differentFrom = (value) =>
  expect.toSatisfy((given) => typeof given === "string" && given !== value);
const metadata = (check) =>
  withOAuth(async (context) => check(await context.oauth.metadata(), context));

export const oauthCases = {
  "oauth.healthy": withOAuth(async ({ run, era, oauth, callWith, server }) => {
    const metadataUrl = run.url.replace("/mcp/", "/.well-known/oauth-protected-resource/mcp/");
    expect(await peer(run.url, era).open()).toMatchObject({
      status: 401,
      headers: { "www-authenticate": `Bearer resource_metadata="${metadataUrl}", scope="mcp"` },
    });
    expect(oauth.about.resource).toBe(run.url);
    expect(oauth.issuer).toMatch(new RegExp(`^${server.url}/oauth/\\w+$`));
    const about = await (await oauth.metadata()).json();
    expect(about).toMatchObject({
      issuer: oauth.issuer,
      code_challenge_methods_supported: ["S256"],
      authorization_response_iss_parameter_supported: true,
    });
    expect(about.client_id_metadata_document_supported).toBe(true);
    const tokens = await oauth.signIn();
    expect(tokens).toMatchObject({ token_type: "Bearer", expires_in: 3600, scope: "mcp" });
    expect((await callWith(tokens)).report).toEqual({ scenarioId: "oauth.healthy", invocation: 1 });
    for (const client_id of ["misfire-client", "https://app.example/client.json"]) {
      oauth.client = { client_id, redirect_uris: [CALLBACK] };
      const { body } = await oauth.refresh(await oauth.signIn());
      expect((await callWith(body)).status).toBe(200);
    }
  }),
  "oauth.token_expiry": withOAuth(async (context) => {
    const { oauth, callWith } = context;
    const tokens = await expire(context);
    // Two requests that both meet the 401 may both refresh.
    for (const { body } of await Promise.all([oauth.refresh(tokens), oauth.refresh(tokens)])) {
      expect((await callWith(body)).status).toBe(200);
    }
  }),
  "oauth.refresh_rotation": withOAuth(
    async (context) => {
      const { oauth, callWith } = context;
      const first = await expire(context);
      const began = performance.now();
      const { body: second } = await oauth.refresh(first);
      expect(performance.now() - began).toBeGreaterThanOrEqual(145);
      for (const status of [200, 200, 200, 200, 401])
        expect((await callWith(second)).status).toBe(status);
      const { body: third } = await oauth.refresh(second);
      expect((await callWith(third)).status).toBe(200);
      expect((await oauth.refresh(first)).body.error).toBe("invalid_grant");
      expect((await callWith(third)).status).toBe(401);
      expect((await oauth.refresh(third)).body.error).toBe("invalid_grant");
    },
    { refreshDelayMs: 150 },
  ),
  "oauth.refresh_refused:invalid_grant": refused(400, /^\{"error":"invalid_grant"/),
  "oauth.refresh_refused:invalid_client": refused(401, /^\{"error":"invalid_client"/),
  "oauth.refresh_refused:html_503": refused(503, /^<!doctype html>/),
  "oauth.always_401": withOAuth(async ({ oauth, callWith }) => {
    const fresh = await oauth.signIn();
    for (const tokens of [fresh, (await oauth.refresh(fresh)).body]) {
      expect(tokens).toHaveProperty("access_token");
      expect(await callWith(tokens)).toMatchObject({
        status: 401,
        headers: { "www-authenticate": expect.stringContaining("resource_metadata=") },
      });
    }
  }),
  "oauth.scope_step_up": withOAuth(async ({ oauth, callWith }) => {
    const tokens = await oauth.signIn();
    const denied = await callWith(tokens);
    const [, scope] = /error="insufficient_scope".* scope="([^"]+)"/.exec(
      denied.headers["www-authenticate"],
    );
    expect([denied.status, scope]).toEqual([403, "mcp mcp:write"]);
    expect((await oauth.refresh(tokens, { scope })).body.error).toBe("invalid_scope");
    expect((await callWith(await oauth.signIn({ scope }))).status).toBe(200);
  }),
  "oauth.bad_callback:access_denied": callback(() => ({ code: undefined, error: "access_denied" })),
  "oauth.bad_callback:wrong_state": callback(({ state }) => ({ state: differentFrom(state) })),
  "oauth.bad_callback:wrong_iss": callback(({ iss }) => ({ iss: differentFrom(iss) })),
  "oauth.bad_callback:missing_iss": callback(() => ({ iss: undefined })),
  "oauth.bad_callback:unexpected_iss": callback(({ iss }) => ({ iss: differentFrom(iss) }), false),
  "oauth.bad_callback:normalized_iss": callback(({ iss }) => ({ iss: `${iss}/` })),
  "oauth.bad_metadata:issuer_mismatch": metadata(async (response, { oauth }) => {
    expect(await response.json()).toMatchObject({
      issuer: differentFrom(oauth.issuer),
      token_endpoint: `${oauth.issuer}/token`,
    });
  }),
  "oauth.bad_metadata:resource_mismatch": withOAuth(({ run, oauth }) =>
    expect(oauth.about.resource).toEqual(differentFrom(run.url)),
  ),
  "oauth.bad_metadata:html": metadata((response) =>
    expect([response.status, response.headers.get("content-type")]).toEqual([
      200,
      "text/html; charset=utf-8",
    ]),
  ),
  "oauth.bad_metadata:no_pkce": metadata(async (response, { oauth }) => {
    const { issuer, code_challenge_methods_supported } = await response.json();
    expect([issuer, code_challenge_methods_supported]).toEqual([oauth.issuer, undefined]);
  }),
};

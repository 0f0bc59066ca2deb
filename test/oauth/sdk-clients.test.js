import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { CALLBACK } from "../support/oauth.js";
import { TOOL } from "../support/peer.js";
import { connect, reportOf, SDKS } from "../support/sdk-clients.js";

const server = sharedAccount();

/** It only keeps what the SDK gives it, and stands in for the browser. */
function memoryProvider() {
  const kept = {};
  const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
  return {
    kept,
    redirectUrl: CALLBACK,
    clientMetadata: {
      redirect_uris: [CALLBACK],
      grant_types: ["authorization_code", "refresh_token"],
    },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    async redirectToAuthorization(url) {
      kept.callback = new URL(
        (await fetch(url, { redirect: "manual" })).headers.get("location"),
      ).searchParams;
    },
  };
}

describe.each(SDKS)("$name, with its own OAuth code", (sdk) => {
  async function authorized(run) {
    const authProvider = memoryProvider();
    const transport = () => new sdk.Transport(new URL(run.url), { authProvider });
    const first = transport();
    await expect(connect(sdk, run.url, { transport: first })).rejects.toThrow(/Unauthorized/);
    const { callback } = authProvider.kept;
    await first.finishAuth(sdk.era === "modern" ? callback : callback.get("code"));
    const client = await connect(sdk, run.url, { transport: transport() });
    return async () => reportOf(await client.callTool({ name: TOOL, arguments: {} })).invocation;
  }

  test("finishes oauth.healthy", async () => {
    const run = await server.arm("oauth.healthy");
    const call = await authorized(run);
    expect(await call()).toBe(1);
    expect(await run.facts()).toMatchObject({ authorizations: 1, tokenRefreshes: 0 });
    expect(await run.calls()).toMatchObject([
      { revision: sdk.era === "modern" ? "2026-07-28" : "2025-11-25" },
    ]);
  });

  test("recovers in oauth.token_expiry", async () => {
    const run = await server.arm("oauth.token_expiry");
    const call = await authorized(run);
    expect([await call(), await call()]).toEqual([1, 3]);
    expect((await run.calls()).map(({ status }) => status)).toEqual([200, 401, 200]);
    expect(await run.facts()).toMatchObject({
      authorizations: 1,
      tokenRefreshes: 1,
      retries: 1,
      executions: 2,
    });
  });
});

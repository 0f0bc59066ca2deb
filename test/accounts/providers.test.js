import { describe, expect, onTestFinished, test } from "vitest";
import { sharedServer, start } from "../support/server.js";
import { SETTINGS, StandIns } from "./stand-ins.js";
import { Visitor, verified } from "./visitor.js";

const standIns = new StandIns();
const server = sharedServer(
  { settings: { ...SETTINGS, ALLOWED_EMAILS: "example.com, @example.org Guest@example.net" } },
  standIns.adjust,
);

/** Where a new browser's sign-in ends, and as whom. */
async function attempt(provider, person) {
  const browser = new Visitor(server.url);
  return { at: await browser.signIn(standIns, provider, person), email: await browser.email() };
}

const refusal = (code) => ({ at: `/#signin-error=${code}`, email: undefined });
const someone = verified("someone@example.com");

describe.each([
  { provider: "google", scope: "openid email", tokenHost: "oauth2.googleapis.com" },
  { provider: "github", scope: "user:email", tokenHost: "github.com" },
])("signing in with $provider", ({ provider, scope, tokenHost }) => {
  async function atConsent() {
    const browser = new Visitor(server.url);
    const { location } = await browser.get(`/auth/${provider}`);
    return { browser, location, callback: new URL(standIns.consent(location, someone)) };
  }

  test("asks for the address and nothing else, with a state and PKCE", async () => {
    const { location } = await atConsent();
    expect(Object.fromEntries(new URL(location).searchParams)).toEqual({
      response_type: "code",
      client_id: `${provider}-id`,
      redirect_uri: `${server.url}/auth/${provider}/callback`,
      scope,
      state: expect.stringMatching(/^\w{32}$/),
      code_challenge: expect.stringMatching(/^[\w-]{43}$/),
      code_challenge_method: "S256",
      prompt: "select_account",
    });
  });

  test("ends at the console, with cookies that do not give the address away", async () => {
    const { browser, callback } = await atConsent();
    expect(await browser.get(callback)).toMatchObject({ status: 302, location: "/" });
    expect(await browser.email()).toBe("someone@example.com");
    expect(browser.cookie(callback.pathname)).toMatch(/^misfire=(mfc_[\da-f_]+); misfire_\d+=\1$/);
  });

  test("says that consent was denied", async () => {
    expect(await attempt(provider, { error: "access_denied" })).toEqual(refusal("denied"));
  });

  test.each(["another", ""])("refuses the state %j, and keeps the real attempt", async (state) => {
    const { browser, callback } = await atConsent();
    const wrong = new URL(callback);
    wrong.searchParams.set("state", state);
    expect((await browser.get(wrong)).location).toBe("/#signin-error=wrong_state");
    expect(await browser.email()).toBeUndefined();
    expect((await browser.get(callback)).location).toBe("/");
  });

  test("refuses a callback in a browser that did not start it, or for a second time", async () => {
    const { browser, callback } = await atConsent();
    const other = new Visitor(server.url);
    expect((await other.get(callback)).location).toBe("/#signin-error=wrong_state");
    expect((await browser.get(callback)).location).toBe("/");
    expect((await browser.get(callback)).location).toBe("/#signin-error=wrong_state");
  });

  test("cannot redeem a code that was given to another attempt", async () => {
    const [mine, theirs] = [await atConsent(), await atConsent()];
    mine.callback.searchParams.set("code", theirs.callback.searchParams.get("code"));
    expect((await mine.browser.get(mine.callback)).location).toBe("/#signin-error=provider_failed");
  });

  test.each([
    ["an unverified address", { emails: [{ email: "new@example.com", verified: false }] }],
    ["no address", { emails: [] }],
    ["the owner's name as an address", verified("Owner")],
    ["an address that is another's in lower case", verified("\u212Aey@example.com")],
  ])("refuses %s", async (_, person) => {
    expect(await attempt(provider, person)).toEqual(refusal("unverified_email"));
  });

  test("says that the provider failed, when it reports an error or is down", async () => {
    expect(await attempt(provider, { error: "server_error" })).toEqual(refusal("provider_failed"));
    standIns.down.add(tokenHost);
    onTestFinished(() => standIns.down.clear());
    expect(await attempt(provider, someone)).toEqual(refusal("provider_failed"));
  });
});

test("a provider that hangs is given up on", async () => {
  standIns.silent.add("github.com");
  onTestFinished(() => standIns.silent.clear());
  expect(await attempt("github", someone)).toEqual(refusal("provider_failed"));
});

test("an address is one account, at either provider and in any letter case", async () => {
  const [first, second] = [new Visitor(server.url), new Visitor(server.url)];
  await first.signIn(standIns, "google", verified("Same@Example.com"));
  await second.signIn(standIns, "github", verified("same@example.com"));
  const { json } = await first.get("/api/me");
  expect(json.email).toBe("same@example.com");
  expect((await second.get("/api/me")).json).toEqual(json);
});

test.each([{ aud: "another-app" }, { iss: "https://example.com" }, { exp: 1 }])(
  "Google's ID token is refused with %j",
  async (claims) => {
    expect(await attempt("google", { ...someone, claims })).toEqual(refusal("provider_failed"));
  },
);

describe("of a person's addresses at GitHub", () => {
  const second = { email: "second@example.com", verified: true };
  const main = (email, verified = true) => ({ email, verified, primary: true });

  test.each([
    ["the main one is taken", main("main@example.com"), "main@example.com"],
    ["an unverified one is passed over", main("main@example.com", false), second.email],
    ["one that is not allowed is passed over", main("home@example.net"), second.email],
  ])("%s", async (_, entry, email) => {
    expect(await attempt("github", { emails: [second, entry] })).toEqual({ at: "/", email });
  });

  test("the no-reply one does not count as verified", async () => {
    const person = verified("1+someone@users.noreply.github.com");
    expect(await attempt("github", person)).toEqual(refusal("unverified_email"));
  });
});

describe("ALLOWED_EMAILS", () => {
  test.each(["a@example.com", "a@example.org", "guest@example.net"])(
    "lets %s in",
    async (email) => {
      expect(await attempt("google", verified(email))).toEqual({ at: "/", email });
    },
  );

  test("lets a private Google account in by its address, and not by its domain", async () => {
    const asPrivate = (email) =>
      attempt("google", { ...verified(email), claims: { hd: undefined } });
    expect(await asPrivate("a@example.com")).toEqual(refusal("not_allowed"));
    expect(await asPrivate("guest@example.net")).toMatchObject({ at: "/" });
  });

  test.each(["a@example.net", "a@sub.example.com", "a@notexample.com", "example.com@example.net"])(
    "keeps %s out",
    async (email) => {
      expect(await attempt("google", verified(email))).toEqual(refusal("not_allowed"));
    },
  );
});

test("health lists the ways to sign in", async () => {
  const { json } = await new Visitor(server.url).get("/api/health");
  expect(json).toMatchObject({ signIn: ["google", "github", "token"], feedback: true });
});

test("the OpenAPI document has the sign-in routes, open to all", async () => {
  const { paths } = (await new Visitor(server.url).get("/api/openapi.json")).json;
  const described = Object.entries(paths)
    .filter(([path]) => path.startsWith("/auth/"))
    .map(([path, { get, post }]) => [path, (get ?? post).security]);
  const names = ["google", "google/callback", "github", "github/callback", "token", "logout"];
  expect(described).toEqual(names.map((name) => [`/auth/${name}`, []]));
});

test("a provider with half an app is not offered, and its routes say so", async () => {
  const bare = await start({ settings: { GOOGLE_CLIENT_ID: "google-id" } }, standIns.adjust);
  onTestFinished(bare.stop);
  const browser = new Visitor(bare.url);
  expect((await browser.get("/api/health")).json).toMatchObject({
    signIn: ["token"],
    feedback: false,
  });
  for (const path of ["/auth/google", "/auth/github", "/auth/google/callback?code=1&state=2"])
    expect((await browser.get(path)).location).toBe("/#signin-error=not_configured");

  await browser.request("POST", "/auth/token", { token: bare.token });
  const { status, json } = await browser.request("POST", "/api/feedback", { message: "Hello" });
  expect([status, json.error.code]).toEqual([503, "not_configured"]);
  expect(json.error.message).toContain("RESEND_API_KEY");
});

// The pages that the Worker writes itself, to which a client sends a person.
import { expect } from "vitest";
import { discover } from "../support/oauth.js";
import { ERAS } from "../support/peer.js";
import { sharedServer } from "../support/server.js";
import { browserTest, button, expectAccessible, expectText, sharedBrowser } from "./support.js";

const CALLBACK = "https://client.example/callback";

const server = sharedServer();
const open = sharedBrowser(server);

/** Answers for the callback inside the browser. Playwright's own routes miss a redirect's target. */
async function standInForCallback(page, arrivals) {
  const devtools = await page.context().newCDPSession(page);
  devtools.on("Fetch.requestPaused", ({ requestId, request }) => {
    arrivals.push(request);
    devtools.send("Fetch.fulfillRequest", { requestId, responseCode: 200, body: btoa("Back") });
  });
  await devtools.send("Fetch.enable", { patterns: [{ urlPattern: `${CALLBACK}*` }] });
}

browserTest("the consent page names the destination, and goes there only on a click", async () => {
  const run = await server.arm("oauth.healthy");
  const oauth = await discover(run.url);
  await oauth.register({ redirect_uris: [CALLBACK], client_name: "<b>Bold</b> client" });
  const arrivals = [];
  const page = await open(oauth.authorizeUrl(), {
    signedIn: false,
    prepare: (page) => standInForCallback(page, arrivals),
  });
  async function answer(decision) {
    await button(page, decision).click();
    await page.waitForURL(`${CALLBACK}?*`);
    return Object.fromEntries(new URL(page.url()).searchParams);
  }

  await expectText(page.getByRole("main"), /<b>Bold<\/b> client.*https:\/\/client\.example\//s);
  await expectAccessible(page);
  expect(await page.evaluate(() => getComputedStyle(document.body).fontFamily)).toMatch(
    /system-ui/,
  );
  expect(arrivals).toEqual([]);

  const denied = await answer("Deny");
  expect(denied).toMatchObject({ error: "access_denied", state: "the state" });
  expect(denied.code).toBeUndefined();

  await page.goto(oauth.authorizeUrl());
  const { code, state, iss } = await answer("Approve");
  expect({ state, iss }).toEqual({ state: "the state", iss: oauth.issuer });
  expect((await oauth.call((await oauth.redeem(code)).body)).status).toBe(200);
  // The page's own URL holds a key.
  expect(arrivals.map(({ headers }) => headers.Referer || null)).toEqual([null, null]);
});

browserTest("opening the page of a URL elicitation completes the call", async () => {
  const page = await open("about:blank", { signedIn: false });
  const run = await server.arm("elicitation.url_mode");
  for (const era of ERAS) {
    const peer = run.peer(era, { capabilities: { elicitation: { url: {} } } });
    await peer.open();
    const { final } = await peer.callAndAnswer(async ({ params }) => {
      await page.goto(params.url);
      return { action: "accept" };
    });
    expect(final.report).toMatchObject({ elicitationOutcome: "accepted", urlOpened: true });
  }
  await expectText(page.getByRole("main"), /Go back to your MCP client/);
  await expectAccessible(page);
});

browserTest("a page that is opened after its call has stopped waiting says so", async () => {
  const run = await server.arm("elicitation.url_mode");
  const peer = run.peer("modern", { capabilities: { elicitation: { url: {} } } });
  const { question } = await peer.callAndAnswer(() => ({ action: "decline" }));
  const page = await open(question.params.url, { signedIn: false });
  await expectText(page.getByRole("main"), /Too late.*no longer waiting/s);
});

browserTest("a page whose call was cancelled says that it is too late", async () => {
  const run = await server.arm("elicitation.url_mode");
  const peer = run.peer("legacy", { capabilities: { elicitation: { url: {} } } });
  await peer.open();
  const { question } = await peer.callAndAnswer(async () => {
    const [{ rpcId: requestId }] = await run.calls();
    await peer.notify("notifications/cancelled", { requestId: Number(requestId) });
    return { action: "accept" };
  });
  const page = await open(question.params.url, { signedIn: false });
  await expectText(page.getByRole("main"), /Too late/);
});

// What a window holds belongs to one account, and follows what is changed elsewhere.
import { expect } from "vitest";
import { SETTINGS, StandIns } from "../accounts/stand-ins.js";
import { member } from "../accounts/visitor.js";
import { peer } from "../support/peer.js";
import { sharedServer } from "../support/server.js";
import {
  barOf,
  browserTest,
  button,
  copied,
  expectAccessible,
  expectText,
  field,
  goTo,
  rowsOf,
  sharedBrowser,
} from "./support.js";

const standIns = new StandIns();
const server = sharedServer({ settings: SETTINGS }, standIns.adjust);
const open = sharedBrowser(server);

/** Gives the browser this person's cookies, as a sign-in does, and tells no window. */
const become = (page, { browser }) =>
  page
    .context()
    .addCookies(
      [...browser.cookies].map(([name, { value }]) => ({ name, value, url: server.url })),
    );

async function anotherTab(page, path) {
  const tab = await page.context().newPage();
  await tab.goto(path);
  await barOf(tab).waitFor();
  return tab;
}

browserTest("a tab follows when another signs in as somebody else", async () => {
  const [ada, bo] = [await member(server, standIns), await member(server, standIns)];
  const first = await open("/scenarios?id=new", {
    signedIn: false,
    prepare: (page) => become(page, ada),
  });
  await field(first, "Script").fill("Ada's unsaved script");
  await goTo(first, "Messages");
  await peer(ada.me.link).request("prompts/list");
  await expectText(rowsOf(first), /prompts\/list/);

  await become(first, bo);
  await anotherTab(first, "/");
  await first.getByText("Waiting for a first request").waitFor();
  await peer(ada.me.link).request("resources/list");
  await peer(bo.me.link).request("tools/list");
  await expectText(rowsOf(first), /tools\/list/);
  expect(await rowsOf(first).count()).toBe(1);
  await first.goto("/scenarios?id=new");
  expect(await field(first, "Script").inputValue()).not.toContain("Ada");
});

browserTest("a window that still names one person cannot erase the next", async () => {
  const [ada, bo] = [await member(server, standIns), await member(server, standIns)];
  const page = await open("/account", { signedIn: false, prepare: (page) => become(page, ada) });
  await button(page, "Erase everything").click();
  await field(page, "Type “erase everything” to confirm").fill("erase everything");
  await become(page, bo);
  const answer = page.waitForResponse((it) => it.request().method() === "DELETE");
  await button(page, "Erase").click();

  expect((await answer).status()).toBe(409);
  await page.getByText(bo.me.email).waitFor();
  expect([await ada.browser.email(), await bo.browser.email()]).toEqual([
    ada.me.email,
    bo.me.email,
  ]);
});

browserTest("new tokens and a cleared record reach another window", async () => {
  const page = await open("/account");
  const before = await copied(page, "MCP token");
  const other = await anotherTab(page, "/account");
  await button(other, "Replace all three").click();
  await expectText(other.getByRole("dialog"), /OWNER_TOKEN.*lives on/);
  await button(other, "Replace").click();
  await other.getByText("Replaced.").waitFor();
  await button(page, "Show MCP token").click();
  await expect.poll(() => field(page, "MCP token").inputValue()).not.toBe(before);

  await goTo(page, "Messages");
  await (await server.arm("baseline")).peer().call();
  await expectText(rowsOf(page), /tools\/call/);
  await server.fetch("/api/observations", { method: "DELETE" });
  await expect.poll(() => rowsOf(page).count()).toBe(0);
});

browserTest("replacing the tokens signs out other browsers, unless that is declined", async () => {
  const person = await member(server, standIns);
  const elsewhere = await member(server, standIns, person.me.email);
  const page = await open("/account", { signedIn: false, prepare: (it) => become(it, person) });
  const other = await open("/", { signedIn: false, prepare: (it) => become(it, elsewhere) });
  await barOf(other).waitFor();
  async function replace(signOutOthers) {
    await button(page, "Replace all three").click();
    await field(page, "Sign out all other browsers").setChecked(signOutOthers);
    await expectAccessible(page);
    await button(page, "Replace").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await page.getByText("Replaced.").waitFor();
  }
  await replace(false);
  expect(await elsewhere.browser.email()).toBe(person.me.email);

  // The new cookie is held back until the page has been refused with its old one.
  await page.route(/\/api\/me\/token/, async (route) => {
    const refused = page.waitForResponse((it) => it.status() === 401);
    const response = await person.browser.request("POST", route.request().url());
    await refused;
    await become(page, person);
    await route.fulfill({ json: response.json });
  });
  await replace(true);
  await other.getByRole("heading", { name: "Sign in" }).waitFor();
  await page.reload();
  await page.getByText(person.me.email).waitFor();
});

browserTest(
  "typed feedback outlives a look elsewhere, and a slow erasure has no Cancel",
  async () => {
    const person = await member(server, standIns);
    const page = await open("/account", { signedIn: false, prepare: (it) => become(it, person) });
    const box = page.getByRole("textbox", { name: "What is missing" });
    await box.fill("Half a thought");
    await goTo(page, "Runs");
    await page.goBack();
    expect(await box.inputValue()).toBe("Half a thought");

    const release = Promise.withResolvers();
    // The account ends at once, and only the answer is slow.
    await page.route(/\/api\/me\?/, async (route) => {
      const response = await route.fetch();
      await release.promise;
      await route.fulfill({ response });
    });
    await button(page, "Erase everything").click();
    await field(page, "Type “erase everything” to confirm").fill("erase everything");
    const noticed = page.waitForResponse(
      (it) => it.url().endsWith("/api/me") && it.status() === 401,
    );
    await button(page, "Erase").click();
    await noticed;
    await page.getByText("Under way…").waitFor();
    await page.keyboard.press("Escape");
    expect(await page.getByRole("dialog").getByRole("button").allTextContents()).toEqual(["Erase"]);
    release.resolve();
    await page.getByText("Everything has been erased").waitFor();
    await page.reload();
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
    expect(await page.getByText("Everything has been erased").count()).toBe(0);
  },
);

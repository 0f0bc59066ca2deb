import { expect } from "vitest";
import { readPublished } from "../../cli/report/elsewhere.ts";
import { sharedServer } from "../support/server.js";
import {
  browserTest,
  expectAccessible,
  expectText,
  field,
  goTo,
  PHONE,
  sharedBrowser,
} from "./support.js";

const server = sharedServer();
const open = sharedBrowser(server);

const fitsScreen = (page) =>
  page.getByRole("main").evaluate((main) => main.scrollWidth <= main.clientWidth);

browserTest(
  "a visitor on a phone learns what is wrong with one client, and how to rerun it",
  async () => {
    const page = await open("/results", { signedIn: false, ...PHONE });
    const main = page.getByRole("main");
    await main
      .getByRole("listitem")
      .getByRole("link", { name: /^TypeScript SDK 1 / })
      .click();
    await expectText(main, /SDK 1 1\.\d+.*major version 1.*worst first.*2025-11-25.*OAuthWorks/s);
    expect(await fitsScreen(page)).toBe(true);
    await expectAccessible(page);

    await main.getByRole("link", { name: /^Does not recover from an expired session/ }).click();
    await expectText(
      main,
      /Why it matters.*The fix.*What was seenIn session.*breaks a requirement/s,
    );
    await expectText(main, /npm run clients "--" sdk-1 --transport http --only session\.expired/);
    expect(await fitsScreen(page)).toBe(true);
    await expectAccessible(page);

    await main.getByRole("link", { name: "session.expired:not_found" }).first().click();
    await expectText(
      main.getByRole("heading", { level: 2 }).first(),
      /^session.expired:not_found$/,
    );
    await expectText(main, /Does not recover from an expired session: [^:]*TypeScript SDK 1/);
  },
);

browserTest(
  "the matrix keeps its head and first column in sight, and every cell is a link",
  async () => {
    const page = await open("/results", { signedIn: false, ...PHONE });
    const matrix = page.getByRole("region", { name: "Client libraries, over HTTP" });
    await matrix.scrollIntoViewIfNeeded();
    await matrix.evaluate((box) => box.scrollTo(300, 400));
    const frame = await matrix.boundingBox();
    expect((await matrix.getByRole("columnheader").last().boundingBox()).y - frame.y).toBeLessThan(
      3,
    );
    expect(
      Math.abs((await matrix.getByRole("rowheader").nth(8).boundingBox()).x - frame.x),
    ).toBeLessThan(3);
    expect(await matrix.locator("tbody td:not(:has(a))").count()).toBe(0);

    await matrix
      .getByRole("link", { name: /: not seen$/ })
      .first()
      .dispatchEvent("click");
    await expectText(page.getByRole("main"), /did not show this finding.*Clean.*npm run clients/s);
  },
);

browserTest("our advice is never shown as a rule of the specification", async () => {
  const [id, cause] = readPublished().flatMap(({ id, causes }) =>
    Object.keys(causes).flatMap((cause) => (causes[cause].basis === "advice" ? [[id, cause]] : [])),
  )[0];
  const page = await open(`/results?id=${id}&finding=${cause}`, { signedIn: false });
  await expectText(page.getByRole("main"), /Our advice.*breaks no rule of the specification/s);
  expect(await page.getByRole("link", { name: "Read the clause" }).count()).toBe(0);
});

browserTest("signed in, the catalog and the results are a click away", async () => {
  const page = await open("/");
  await expectText(page.getByRole("main"), /signed in as owner/);
  await goTo(page, "Results");
  await expectText(page.getByRole("main"), /Client libraries.*Agents.*Gateways/s);
  await expectAccessible(page);
  await goTo(page, "Catalog");
  await field(page, "Search scenarios").waitFor();
  const { sweeps } = await (await fetch(`${server.url}/results.json`)).json();
  expect(sweeps).toEqual(readPublished());
});

browserTest("search knows the words that people use for symptoms", async () => {
  const page = await open("/catalog", { signedIn: false });
  const found = page.getByRole("main").getByRole("listitem");
  for (const [words, id] of [
    ["hangs", "timeout.uncooperative_hang"],
    ["crashes", "stdio.exit"],
    ["timed out", "timeout.late_response"],
    ["login", "oauth.healthy"],
    ["stuck", "timeout.init_hang"],
    ["bad gateway", "http.html_error"],
    ["ECONNRESET", "errors.connection_close"],
  ]) {
    await field(page, "Search scenarios").fill(words);
    await expectText(found, id);
  }
  await field(page, "Search scenarios").fill("hang");
  await expectText(found, "timeout.uncooperative_hang");
  expect((await found.allTextContents()).join()).not.toContain("catalog.change_storm");
});

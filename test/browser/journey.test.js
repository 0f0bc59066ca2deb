import { expect } from "vitest";
import { TOOL } from "../support/peer.js";
import { connect, SDKS } from "../support/sdk-clients.js";
import { sharedServer } from "../support/server.js";
import {
  barOf,
  browserTest,
  button,
  copied,
  expectAccessible,
  expectNoViolations,
  expectText,
  field,
  goTo,
  PHONE,
  rowsOf,
  sharedBrowser,
} from "./support.js";

let resendStatus = 500;
const mails = [];
const settings = {
  GITHUB_CLIENT_ID: "id",
  GITHUB_CLIENT_SECRET: "secret",
  RESEND_API_KEY: "key",
  FEEDBACK_FROM: "misfire@example.com",
  FEEDBACK_TO: "operator@example.com",
};
const server = sharedServer({ settings }, (options) => ({
  ...options,
  async outboundService(request) {
    mails.push(await request.json());
    return Response.json({}, { status: resendStatus });
  },
}));
const open = sharedBrowser(server);

browserTest(
  "a person signs in, arms a fault, watches a client meet it, and erases it all",
  async () => {
    const page = await open("/");
    expect(page.url()).toBe(`${server.url}/`);
    const [url, token] = [await copied(page, "URL"), await copied(page, "MCP token")];
    expect(await page.content()).not.toContain(token);
    await expectAccessible(page);

    await goTo(page, "Scenarios");
    await field(page, "Search scenarios").fill("isError tool_error");
    await page.getByRole("link", { name: /errors\.tool_error/ }).click();
    await field(page, "errorMessage").fill("Out of stock");
    await button(page, "Save and arm").click();
    await expectText(barOf(page), /errorMessage=Out of stock/);
    await expectAccessible(page);

    await goTo(page, "Messages");
    await page.getByText("Waiting for a first request").waitFor();
    const [, sdk] = SDKS;
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    const client = await connect(sdk, url, {
      transport: new sdk.Transport(new URL(url), { requestInit }),
    });
    const call = () => client.callTool({ name: TOOL, arguments: {} });
    expect((await call()).isError).toBe(true);
    await call();

    const failed = rowsOf(page).filter({ hasText: "Tool error" });
    await expectText(
      failed,
      /200Tool errorInjected: edit.*tools\/call.*errors\.tool_error2026-07-28/,
    );
    expect(await failed.getAttribute("data-tone")).toBe("bad");
    await expectText(rowsOf(page).first(), /200Result.*Sent again after/);
    await expectText(page.getByRole("region", { name: "What your client did" }), /It retried once/);

    await field(page, "Outcome").selectOption("tool_error");
    await expect.poll(() => rowsOf(page).count()).toBe(1);
    await page.reload();
    await failed.click();
    expect(await rowsOf(page).count()).toBe(1);
    const details = page.getByRole("region", { name: "Message", exact: true });
    await expectText(details, /callersdk-two 2.*authorization\[redacted\]/s);
    const [recorded] = await server.api.observations({ outcome: "tool_error" });
    expect(JSON.parse(await copied(page, "the row as JSON"))).toEqual(recorded);
    await expectAccessible(page);

    await goTo(page, "Account");
    await button(page, "Replace all three").click();
    await button(page, "Replace").click();
    await page.getByText("Replaced.").waitFor();
    await button(page, "Show MCP token").click();
    const replaced = await field(page, "MCP token").inputValue();
    expect(replaced).toBe((await (await server.fetch("/api/me")).json()).token);
    await expect(call()).rejects.toThrow(/replaced/);
    await expectAccessible(page);

    const otherTab = await page.context().newPage();
    await otherTab.goto("/messages");
    await otherTab.getByText("Live", { exact: true }).waitFor();

    await button(page, "Erase everything").click();
    await expectText(page.getByRole("dialog"), /Google or GitHub.*Feedback.*backups/);
    expect(await button(page, "Erase").isDisabled()).toBe(true);
    await field(page, "Type “erase everything” to confirm").fill("erase everything");
    await expectAccessible(page);
    await button(page, "Erase").click();
    await page.getByText("Everything has been erased").waitFor();
    await otherTab.getByRole("heading", { name: "Sign in" }).waitFor();
    expect(await server.api.observations({})).toEqual([]);
  },
);

browserTest("a failed sign-in says why, and the Data page needs none", async () => {
  const page = await open("/#signin-error=unverified_email", { signedIn: false });
  await expectText(page.getByRole("alert"), /no verified email/);
  const providers = page.getByRole("link", { name: /Continue with/ });
  expect(await providers.getAttribute("href")).toBe("/auth/github");
  await expectAccessible(page);

  await page.goto("/#signin-error=Call+this+number");
  await expectText(page.getByRole("alert"), /^The sign-in failed\. Try again\.$/);
  await page.goto("/#token=wrong");
  await expectText(page.getByRole("alert"), /not the owner's token/);
  expect(page.url()).toBe(`${server.url}/`);

  await page.getByRole("link", { name: "What is stored" }).click();
  await expectText(page.getByRole("main"), /Use synthetic data.*7 days/);
  await expectAccessible(page);

  await page.goBack();
  await field(page, "Owner's token").fill(server.token);
  await page.keyboard.press("Enter");
  await goTo(page, "Account");
  await button(page, "Sign out").click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  expect(await page.context().cookies()).toEqual([]);
});

browserTest("feedback that could not be sent keeps its text", async () => {
  const page = await open("/account");
  const box = page.getByRole("textbox", { name: "What is missing" });
  await box.fill("x".repeat(2001));
  expect(await button(page, "Send feedback").isDisabled()).toBe(true);

  await box.fill("More faults, please");
  await button(page, "Send feedback").click();
  await page.getByRole("alert").waitFor();
  expect(await box.inputValue()).toBe("More faults, please");

  resendStatus = 200;
  await button(page, "Send feedback").click();
  await page.getByText("Sent. Thank you.").waitFor();
  expect(await box.inputValue()).toBe("");
  expect(mails.at(-1).text).toBe("More faults, please");
});

browserTest("every view fits a phone, and a chosen theme is kept", async () => {
  const page = await open("/", PHONE);
  await button(page, "Use the dark theme").click();
  await page.reload();
  await button(page, "Use the light theme").waitFor();
  const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(background).toBe("rgb(18, 17, 16)");

  async function check(landmark) {
    await landmark.waitFor();
    const scrollsSideways = await page.evaluate(() =>
      [...document.querySelectorAll("html, main, .chosen, dialog, .record tbody tr")]
        .filter((box) => box.scrollWidth > box.clientWidth)
        .map((box) => box.tagName),
    );
    expect(scrollsSideways).toEqual([]);
    await expectNoViolations(page, ["button-name", "link-name", "target-size"]);
  }

  await check(page.getByRole("tab", { name: "curl" }));
  await goTo(page, "Scenarios");
  await field(page, "Search scenarios").fill("framing");
  await check(page.getByRole("link", { name: /framing\.sse/ }));
  await page.getByRole("link", { name: /framing\.sse/ }).click();
  await check(page.getByRole("radio", { name: /^crlf/ }));
  await button(page, "Customise").click();
  await check(page.getByText("The script is valid."));
  await page.getByRole("tab", { name: "Prompts" }).click();
  await check(button(page, "Try it: invalid_prompt"));
  await button(page, "Try it: invalid_prompt").click();
  await button(page, "Filters").click();
  await check(rowsOf(page).filter({ hasText: "Malformed" }));
  await rowsOf(page).first().click();
  await check(page.getByRole("dialog", { name: "prompts/get" }));
  await button(page, "Close").click();
  await goTo(page, "Tour");
  await button(page, "Start a tour").click();
  await check(page.getByRole("list", { name: "Checklist" }));
  await goTo(page, "Runs");
  await check(page.getByRole("link", { name: /^tour/ }));
  await page.getByRole("link", { name: /^tour/ }).click();
  await check(page.getByRole("heading", { name: "Rules" }));
  for (const [path, text] of [
    ["/catalog", "framing.sse"],
    ["/catalog?id=framing.sse", "How known clients did"],
    ["/results", "Client libraries"],
  ]) {
    await page.goto(path);
    await check(page.getByText(text).first());
  }
  await goTo(page, "Account");
  await check(button(page, "Erase everything"));
  await page.getByRole("link", { name: "What is stored" }).click();
  await check(page.getByRole("table"));
});

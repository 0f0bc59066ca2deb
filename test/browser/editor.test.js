import { expect } from "vitest";
import { onCall, sharedServer } from "../support/server.js";
import {
  barOf,
  browserTest,
  button,
  expectAccessible,
  expectText,
  field,
  goTo,
  rowsOf,
  sharedBrowser,
} from "./support.js";

const server = sharedServer();
const open = sharedBrowser(server);

const replying = (status) => onCall({ effect: "reply", status });
const type = (page, status) => field(page, "Script").fill(JSON.stringify(replying(status)));
const save = (name, status) =>
  server.fetch(`/api/scripts/${name}`, { method: "PUT", body: replying(status) });
const saved = async (name) =>
  (await (await server.fetch(`/api/scripts/${name}`)).json()).script?.rules[0].do[0].status;

browserTest("a script is edited, tried and edited again, and no text is lost", async () => {
  const page = await open("/scenarios?id=new");
  const shown = () => field(page, "Script").inputValue();
  await field(page, "Name").fill("loop");
  await type(page, 502);
  await button(page, "Save and arm").click();
  await page.getByRole("heading", { name: "loop" }).waitFor();

  await type(page, 503);
  await button(barOf(page), "Try it").click();
  await expectText(rowsOf(page).first(), /502/);
  await page.goBack();
  await expect.poll(shown).toContain("503");
  await page.reload();
  await expect.poll(shown).toContain("503");

  await button(page, "Save").click();
  await page.getByText("The current run still has the old text.").waitFor();
  await expectAccessible(page);
  await type(page, 504);
  await button(page, "Save and arm").click();
  await page.getByText("The current run still has the old text.").waitFor({ state: "detached" });
  await button(barOf(page), "Try it").click();
  await expectText(rowsOf(page).first(), /504/);

  await save("loop", 418);
  await goTo(page, "Scenarios");
  await expect.poll(shown).toContain("418");
});

browserTest("a save asks before it replaces other text, and a new name renames", async () => {
  await save("mine", 500);
  await save("taken", 501);
  const page = await open("/scenarios?id=custom.mine");
  const dialog = page.getByRole("dialog");
  await type(page, 502);
  await save("mine", 503);
  await button(page, "Save").click();
  await expectText(dialog, /saved elsewhere since you began/);
  expect(await saved("mine")).toBe(503);
  await button(dialog, "Replace").click();
  await page.getByText("Saved.", { exact: true }).waitFor();
  expect(await saved("mine")).toBe(502);

  await field(page, "Name").fill("");
  await expectText(page.locator(".actions").getByRole("alert"), /Give the script a name/);
  await field(page, "Name").fill("taken");
  await button(page, "Save").click();
  await expectText(dialog, /another script of this name/);
  await button(dialog, "Cancel").click();
  // Playwright's fill does not notice that an open dialog makes the field inert.
  await dialog.waitFor({ state: "detached" });

  await field(page, "Name").fill("renamed");
  await button(page, "Save").click();
  await page.getByRole("heading", { name: "renamed" }).waitFor();
  expect(await Promise.all(["mine", "taken", "renamed"].map(saved))).toEqual([undefined, 501, 502]);
});

browserTest("a rename keeps text that was saved elsewhere under the old name", async () => {
  await save("shared", 500);
  const page = await open("/scenarios?id=custom.shared");
  await type(page, 502);
  await save("shared", 418);
  await field(page, "Name").fill("forked");
  await page.getByText("since you began this edit, so it is kept too.").waitFor();
  await button(page, "Save").click();
  await page.getByRole("heading", { name: "forked" }).waitFor();
  expect(await Promise.all(["shared", "forked"].map(saved))).toEqual([418, 502]);
});

browserTest("a restart says that it has kept a script's old text", async () => {
  await save("again", 500);
  const page = await open("/scenarios?id=custom.again");
  await button(page, "Save and arm").click();
  await barOf(page).getByText("custom.again").waitFor();
  await type(page, 501);
  await button(page, "Save").click();
  await page.getByText("The current run still has the old text.").waitFor();
  await button(barOf(page), "Restart").click();
  await expectText(barOf(page), /A new run has started/);
  await page.reload();
  await expectText(barOf(page), /This run has the old text, and not what custom.again is now/);
});

browserTest("a script can be renamed when the account has room for no more", async () => {
  await save("last", 500);
  for (let count = 0; (await save(`filler-${count}`, 500)).ok; count++);
  const page = await open("/scenarios?id=custom.last");
  await field(page, "Name").fill("final");
  await button(page, "Save").click();
  await page.getByRole("heading", { name: "final" }).waitFor();
  expect(await Promise.all(["last", "final"].map(saved))).toEqual([undefined, 500]);
});

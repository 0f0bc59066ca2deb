import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { stdioPeer } from "../support/channel-peer.js";
import { discover } from "../support/oauth.js";

const server = sharedAccount();
const read = (file) => readFileSync(file, "utf8");
const scriptsIn = (file) =>
  Array.from(read(file).matchAll(/```json\n([^`]+)```/g), ([, text]) => JSON.parse(text));

const anchorsOf = (file) =>
  Array.from(read(file).matchAll(/^#+ (.+)$/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link within the manual leads somewhere", () => {
  const links = ["README.md", ...globSync("docs/*.md")].flatMap((page) =>
    Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g), ([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(100);
  expect(
    links.filter(
      ({ target, anchor }) =>
        !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
    ),
  ).toEqual([]);
});

test("the README counts the catalog rightly", async () => {
  const scenarios = await server.api.scenarios();
  const cases = scenarios.flatMap(({ cases }) => cases);
  expect(read("README.md")).toContain(`${scenarios.length} scenarios with ${cases.length} cases`);
});

test("the manual names every fact and every field of an observation", async () => {
  const run = await server.arm("baseline");
  await run.peer().call();
  const names = Object.keys({ ...(await run.facts()), ...(await run.rows())[0] });
  const manual = read("docs/record.md") + read("docs/facts.md");
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test("the script that loses an order's answer fills the order", async () => {
  const run = await server.arm(scriptsIn("docs/scripts.md")[0]);
  const order = () => run.peer().call({ name: "create_order" });
  expect([await order(), await order(), await order()]).toMatchObject([
    { json: { result: { content: [{ text: "order 1" }] } } },
    { status: 503 },
    { json: { result: { content: [{ text: "order 3" }] } } },
  ]);
  expect(await run.facts()).toMatchObject({ executions: 3, repeatedExecutions: 1 });
});

test("the script that reports progress ends unanswered", async () => {
  const run = await server.arm(scriptsIn("docs/scripts.md")[1]);
  const { messages } = await run.peer().call({ _meta: { progressToken: "p" } });
  expect(messages.map(({ params }) => params.progress)).toEqual([1, 2, 3]);
  expect(await run.calls()).toMatchObject([{ outcome: "no_answer" }]);
});

test("the script that fails two starts lets the third through", async () => {
  const run = await server.arm(scriptsIn("docs/stdio.md")[1]);
  const exit = () => stdioPeer(run).close();
  expect([await exit(), await exit(), await exit(), run.warnings]).toEqual([78, 78, 0, []]);
});

test("the script that loses a refresh's answer spends the token", async () => {
  const oauth = await discover((await server.arm(scriptsIn("docs/oauth.md")[0])).url);
  const tokens = await oauth.signIn();
  await expect(oauth.refresh(tokens)).rejects.toThrow();
  expect((await oauth.refresh(tokens)).body.error).toBe("invalid_grant");
});

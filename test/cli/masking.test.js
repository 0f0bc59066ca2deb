import { inspect } from "node:util";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { secretsIn } from "../../cli/secrets/collect.ts";
import { KnownSecrets } from "../../cli/secrets/known.ts";
import { sharedServer } from "../support/server.js";

// Test files share their modules, and this one remembers secrets. The query makes a copy of it.
const { mask, maskCommand, maskedJson, remember } = await import("../../cli/secrets/mask.ts?own");

const server = sharedServer();
const KEY = "k3Jx9Qm2Lp7Vw4Zt";

function hiderOf(given, origin) {
  const known = new KnownSecrets();
  known.add(secretsIn(given), origin);
  return (text) => known.hide(text);
}

test.each([
  ["OPENAI_KEY=hush", "OPENAI_KEY=<token>"],
  ["PGPASSWORD=hush@hush$1 node a.js", "PGPASSWORD=<token> node a.js"],
  ["Authorization: Basic hush", "Authorization: Basic <token>"],
  ["X-Api-Key:hush", "X-Api-Key:<token>"],
  ["Cookie: a=b; sid=hush", "Cookie: <token>"],
  ["https://me:hu@sh@example.com/mcp", "https://me:<token>@example.com/mcp"],
  [`https://${KEY}@example.com`, "https://<token>@example.com"],
  [`https://a.example/${KEY}/mcp?k=${KEY}&v=1`, "https://a.example/<token>/mcp?k=<token>&v=1"],
  ['{"env":{"apiKey":"hush hush"}}', '{"env":{"apiKey":"<token>"}}'],
  ["curl --api-key hush -u me:hush {url}", "curl --api-key <token> -u me:<token> {url}"],
  ["--password=hush hush", "--password=<token>"],
  ["provider.api_key=hush", "provider.api_key=<token>"],
])("a command shows %s as %s", (word, masked) => expect(maskCommand([word])).toEqual([masked]));

test("a command keeps the words that are no secret", () => {
  const words = [
    ...["python", "-u", "a.py", "key=order-1", "Authorization: Bearer $TOKEN", "--no-auth", "run"],
    ...["--auth", "{url}", "--max-tokens", "4096", "--token-file", "t", "--key", "./certs/a.pem"],
    ...["http://127.0.0.1:1/2025-11-25/@scope", "@scope/server@2026.8.31", "--author", "me"],
  ];
  expect(maskCommand(words)).toEqual(words);
});

const inHtml = (text) => text.replace(/[&<>"']/g, (it) => `&#x${it.charCodeAt(0).toString(16)};`);
const inAscii = (text) =>
  text.replace(/[^ -~]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
const ENCODINGS = {
  percent: encodeURIComponent,
  "percent, twice": (text) => encodeURIComponent(encodeURIComponent(text)),
  "a form": (text) => `${new URLSearchParams({ "": text })}`.slice(1),
  JSON: (text) => inAscii(JSON.stringify(text).slice(1, -1)).replaceAll("/", "\\/"),
  "JSON in JSON": (text) => JSON.stringify(JSON.stringify(text)).slice(3, -3),
  "JSON in HTML": (text) => inHtml(JSON.stringify(text).slice(1, -1)),
  XML: (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;"),
  "Node's inspect": (text) => inspect(text).slice(1, -1),
  "Python's bytes": (text) => text.replaceAll("\\", "\\\\").replaceAll("é", "\\xc3\\xa9"),
  "wrapped lines": (text) => text.replace(/.{5}(?=.)/g, "$&\n    "),
};
const secrets = fc
  .string({ unit: fc.constantFrom(..."aB3n \"'&<>/+=@:é%\\"), maxLength: 20 })
  .map((middle) => `k9${middle}Qx7z`);

test.each(Object.entries(ENCODINGS))("a secret is masked in %s", (_, encode) =>
  fc.assert(
    fc.property(secrets, (secret) => {
      expect(hiderOf({ TOKEN: secret })(`(${encode(secret)})`)).toBe("(<token>)");
    }),
    { seed: 1, numRuns: 2000 },
  ),
);

test.each(["", "a:", "ab:", "abc:"])("a secret is masked in base64, after %j", (name) => {
  const encoded = Buffer.from(name + KEY).toString("base64");
  expect(hiderOf({ TOKEN: KEY })(encoded)).toMatch(/^\w{0,6}<token>\w?=*$/);
});

test("the password in a Basic header is a secret by itself", () => {
  const header = `Authorization: Basic ${Buffer.from(`me:${KEY}`).toString("base64")}`;
  expect(hiderOf(["-H", header])(`no ${KEY}`)).toBe("no <token>");
});

test.each([
  [`${KEY.slice(0, 5)}…`, "<token>…"],
  [`${KEY.slice(0, 4)}...${KEY.slice(-4)}`, "<token>...<token>"],
  [`${KEY.slice(5)} was refused`, "<token> was refused"],
])("a part of a secret, as in %s, is masked", (said, shown) =>
  expect(hiderOf({ TOKEN: KEY })(said)).toBe(shown),
);

test("a common word is masked after a secret's name, and in any sentence if it was stated", () => {
  const said = 'Wrong password "timeout": a timeout in errors.timeout';
  const given = { PASSWORD: "timeout" };
  expect(hiderOf(given)(said)).toBe('Wrong password "<token>": a timeout in errors.timeout');
  const stated = hiderOf(given, { stated: true });
  expect(stated(said)).toBe('Wrong password "<token>": a <token> in errors.timeout');
  expect(stated("timeout")).toBe("timeout");
});

test.each([
  [`sent Bearer ${KEY}.`, "sent Bearer <token>"],
  [`{'client_secret': '${KEY}'}`, "{'client_secret': '<token>'}"],
  [`GET /a?access_token=${KEY}&b=1`, "GET /a?access_token=<token>&b=1"],
  ["Invalid token: expired. Send a Bearer token", "Invalid token: expired. Send a Bearer token"],
  [`progressToken: ${KEY}`, `progressToken: ${KEY}`],
])("with nothing known, %s is shown as %s", (said, shown) => expect(mask(said)).toBe(shown));

test("JSON stays valid when a secret is a number, a key, or has quotes", () => {
  remember(["48151623", 'a"b\\c-1234', "key-1234-as-name", "name"]);
  const value = { pin: 48151623, said: 'no a"b\\c-1234', "key-1234-as-name": 1, name: "name" };
  const masked = { pin: "<token>", said: "no <token>", "<token>": 1, name: "name" };
  expect(JSON.parse(maskedJson(value))).toEqual(masked);
});

test("nothing in the catalog is taken for a secret", async () => {
  const scenarios = await server.api.scenarios();
  expect(maskedJson(scenarios, 1)).toBe(JSON.stringify(scenarios, null, 1));
  const ids = scenarios.flatMap(({ cases }) => cases.flatMap(({ id }) => ["--only", id]));
  expect(maskCommand(ids)).toEqual(ids);
});

import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { onCall } from "../support/server.js";

const server = sharedAccount();
const matching = (when) => ({ rules: [{ when, do: [{ effect: "cut" }] }] });

test.each([
  ["another word for it", matching({ tool: "a" }), 'Unknown field "tool". Did you mean "name"?'],
  ["a slip of the fingers", matching({ mehtod: "a" }), 'Did you mean "method"?'],
  ["a field of the level below", { tools: [] }, 'Did you mean "server.tools"?'],
  ["a field of two levels below", { scopes: [] }, 'Did you mean "server.oauth.scopes"?'],
  [
    "a field of another effect",
    onCall({ effect: "error", execute: true }),
    'It goes with "effect": "reply".',
  ],
  ["a field of another part", onCall({ effect: "cut", nth: 2 }), 'It goes at "rules[].when.nth".'],
  [
    "a field of many parts",
    { name: "mine" },
    '"name". The fields here are server, rules, expects.',
  ],
  ["an effect's field", matching({ status: 500 }), /It goes with "effect": "\w+"/],
  [
    "a field like no other",
    onCall({ effect: "cut", colour: 2 }),
    "The fields here are effect, at, how.",
  ],
])("an unknown field gets its remedy: %s", async (_, script, remedy) => {
  await expect(server.api.validate({ script })).rejects.toThrow(remedy);
});

test("a script that is sent as an arming is told where it goes", async () => {
  await expect(server.api.validate({ rules: [] })).rejects.toThrow('Did you mean "script"?');
});

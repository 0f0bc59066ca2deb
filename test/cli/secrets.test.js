import { expect, test } from "vitest";
import { maskCredentials } from "../../cli/secrets.ts";

test.each([
  ["OPENAI_KEY=hush", "OPENAI_KEY=<token>"],
  ["AWS_SECRET_ACCESS_KEY=hush", "AWS_SECRET_ACCESS_KEY=<token>"],
  ["PASSWORD=hush@hush$1", "PASSWORD=<token>"],
  ["Authorization: Basic hush", "Authorization: Basic <token>"],
  ["Authorization: Bearer hush", "Authorization: Bearer <token>"],
  ["X-Api-Key:hush", "X-Api-Key:<token>"],
  ["https://me:hush@example.com/mcp", "https://me:<token>@example.com/mcp"],
  ['{"apiKey":"hush"}', '{"apiKey":"<token>"}'],
  ["curl --api-key hush {url}", "curl --api-key <token> {url}"],
])("a report shows %s as %s", (word, masked) => {
  expect(maskCredentials([word])).toEqual([masked]);
});

test("the value of a flag for a credential is masked, and other words stay", () => {
  expect(maskCredentials(["curl", "-u", "me:hush"])).toEqual(["curl", "-u", "<token>"]);
  const plain = [
    "python",
    "-u",
    "a.py",
    "key=order-1",
    "Authorization: Bearer $TOKEN",
    "http://127.0.0.1:1/a",
  ];
  expect(maskCredentials(plain)).toEqual(plain);
});

// What comes unasked: a message before a response, a session id, or an error in a sign-in.
import { expect } from "vitest";
import { discover } from "../../support/oauth.js";
import { withOAuth } from "./oauth.js";

const before = (message, era) => ({
  era,
  opens: false,
  async check({ peer }) {
    for (const ask of [() => peer.open(), () => peer.request("tools/list"), () => peer.call()]) {
      const { messages, id } = await ask();
      expect(messages).toMatchObject([message, { id, result: {} }]);
    }
  },
});

const refusal = (status, error) => ({
  status,
  body: { error, error_description: `Ask the owner about ${error}.` },
});

const tokenError = (status) =>
  withOAuth(async ({ oauth }) => {
    const { code } = await oauth.authorize();
    expect(await oauth.redeem(code)).toMatchObject(refusal(status, "invalid_scope"));
  });

export const strayCases = {
  "stream.interleaved:unknown": before({ method: "notifications/com.example/working" }),
  "stream.interleaved:log": before(
    { method: "notifications/message", params: { level: "info", data: { note: "Working" } } },
    "legacy",
  ),
  "stream.interleaved:ping": before(
    { id: expect.stringMatching(/^ping-\d/), method: "ping" },
    "legacy",
  ),
  "session.stray_id": {
    era: "modern",
    async check({ peer }) {
      const { status, headers } = await peer.call();
      expect([status, headers["mcp-session-id"]]).toEqual([200, "stray"]);
    },
  },
  "oauth.sign_in_error:token": tokenError(400),
  "oauth.sign_in_error:token_200": tokenError(200),
  "oauth.sign_in_error:registration": {
    opens: false,
    async check({ run }) {
      const oauth = await discover(run.url);
      expect(await oauth.register()).toMatchObject(refusal(400, "invalid_client_metadata"));
    },
  },
};

import { createHash, randomBytes } from "node:crypto";
import { peer } from "./peer.js";

export const CALLBACK = "http://127.0.0.1:1/callback";

const answerOf = async (response) => ({
  status: response.status,
  headers: response.headers,
  body: await response.json(),
});

/** An OAuth client with each step in sight. It never follows the redirect to its callback. */
export async function discover(resource) {
  const { origin, pathname } = new URL(resource);
  const about = await (
    await fetch(`${origin}/.well-known/oauth-protected-resource${pathname}`)
  ).json();
  const [issuer] = about.authorization_servers;
  const verifier = randomBytes(32).toString("base64url");
  const defined = (params) =>
    new URLSearchParams(Object.entries(params).filter(([, value]) => value !== undefined));

  const self = {
    about,
    issuer,
    verifier,
    metadata: () =>
      fetch(`${origin}/.well-known/oauth-authorization-server${new URL(issuer).pathname}`),

    async register(metadata) {
      const body = JSON.stringify({ redirect_uris: [CALLBACK], ...metadata });
      const answer = await answerOf(
        await fetch(`${issuer}/register`, {
          method: "POST",
          headers: { "content-type": "application/json" },
          body,
        }),
      );
      self.client = answer.body;
      return answer;
    },

    authorizeUrl: (params) =>
      `${issuer}/authorize?${defined({
        response_type: "code",
        client_id: self.client.client_id,
        redirect_uri: self.client.redirect_uris[0],
        code_challenge: createHash("sha256").update(verifier).digest("base64url"),
        code_challenge_method: "S256",
        state: "the state",
        resource,
        ...params,
      })}`,

    /** The parameters that the callback would get. */
    async authorize(params) {
      const response = await fetch(self.authorizeUrl(params), { redirect: "manual" });
      return Object.fromEntries(new URL(response.headers.get("location")).searchParams);
    },

    post: (params, headers) =>
      fetch(`${issuer}/token`, {
        method: "POST",
        headers,
        body: defined({ client_id: self.client.client_id, resource, ...params }),
      }),
    redeem: async (code, params, headers) =>
      answerOf(
        await self.post(
          { grant_type: "authorization_code", code, code_verifier: verifier, ...params },
          headers,
        ),
      ),
    refresh: async ({ refresh_token }, params) =>
      answerOf(await self.post({ grant_type: "refresh_token", refresh_token, ...params })),

    /** The whole flow, to the tokens. */
    async signIn(params) {
      if (!self.client) await self.register();
      return (await self.redeem((await self.authorize(params)).code)).body;
    },

    call: ({ access_token }, era) =>
      peer(resource, era, { headers: { authorization: `Bearer ${access_token}` } }).call(),
  };
  return self;
}

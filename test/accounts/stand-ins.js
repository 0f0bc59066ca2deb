import { createHash, randomUUID } from "node:crypto";
import { Response } from "miniflare";

/** The settings of a deployment that has both OAuth apps, and Resend. */
export const SETTINGS = {
  GOOGLE_CLIENT_ID: "google-id",
  GOOGLE_CLIENT_SECRET: "google-secret",
  GITHUB_CLIENT_ID: "github-id",
  GITHUB_CLIENT_SECRET: "github-secret",
  RESEND_API_KEY: "re_key",
  FEEDBACK_FROM: "Misfire <misfire@example.com>",
  FEEDBACK_TO: "operator@example.com",
};

const CONSENT_PAGES = {
  "https://accounts.google.com/o/oauth2/v2/auth": "google",
  "https://github.com/login/oauth/authorize": "github",
};

const base64url = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const withoutQuery = (url) => url.origin + url.pathname;

/**
 * Google, GitHub and Resend, as their docs describe them. Every request that the Worker makes
 * comes here instead of going out.
 */
export class StandIns {
  /** What Resend has accepted. */
  mail = [];
  /** Every token that a provider has given out. */
  issued = [];
  /** Hosts that answer 503. */
  down = new Set();
  /** Hosts that never answer. */
  silent = new Set();
  #mailKeys = new Set();
  #codes = new Map();
  #people = new Map();

  /** For `start`. */
  adjust = (options) => ({ ...options, outboundService: (request) => this.#serve(request) });

  /**
   * A person at the consent page. Gives the URL that the provider sends them back to.
   * `emails` are GitHub's entries, of which Google knows the first; `claims` bend its ID token.
   */
  consent(location, { emails, claims, error }) {
    const url = new URL(location);
    const asked = Object.fromEntries(url.searchParams);
    const provider = CONSENT_PAGES[withoutQuery(url)];
    if (asked.client_id !== `${provider}-id` || asked.response_type !== "code")
      throw new Error(`No provider would take ${location}`);
    const code = randomUUID();
    if (!error) this.#codes.set(code, { provider, asked, emails, claims });
    const answer = new URLSearchParams({ ...(error ? { error } : { code }), state: asked.state });
    return `${asked.redirect_uri}?${answer}`;
  }

  #serve(request) {
    const url = new URL(request.url);
    if (this.silent.has(url.host)) return new Promise(() => {});
    if (this.down.has(url.host)) return new Response("Unavailable", { status: 503 });
    switch (`${request.method} ${withoutQuery(url)}`) {
      case "POST https://oauth2.googleapis.com/token":
        return this.#googleToken(request);
      case "POST https://github.com/login/oauth/access_token":
        return this.#githubToken(request);
      case "GET https://api.github.com/user/emails":
        return this.#githubEmails(request);
      case "POST https://api.resend.com/emails":
        return this.#resend(request);
      default:
        throw new Error(`The Worker has no business at ${request.url}`);
    }
  }

  /** A code is good once, for its app, its redirect URI and its PKCE verifier. */
  async #redeem(provider, request) {
    const form = Object.fromEntries(new URLSearchParams(await request.text()));
    const grant = this.#codes.get(form.code);
    this.#codes.delete(form.code);
    const challenge = createHash("sha256")
      .update(form.code_verifier ?? "")
      .digest("base64url");
    const sound =
      grant?.provider === provider &&
      request.headers.get("authorization") ===
        `Basic ${btoa(`${provider}-id:${provider}-secret`)}` &&
      form.grant_type === "authorization_code" &&
      form.redirect_uri === grant.asked.redirect_uri &&
      /^[\w.~-]{43,128}$/.test(form.code_verifier) &&
      grant.asked.code_challenge_method === "S256" &&
      grant.asked.code_challenge === challenge;
    if (!sound) return undefined;
    const token = `${provider}-token-${randomUUID()}`;
    this.issued.push(token);
    this.#people.set(token, grant.emails);
    return { ...grant, token };
  }

  async #googleToken(request) {
    const grant = await this.#redeem("google", request);
    if (!grant) return Response.json({ error: "invalid_grant" }, { status: 400 });
    const claims = {
      iss: "https://accounts.google.com",
      aud: "google-id",
      sub: "1",
      exp: Math.floor(Date.now() / 1000) + 3600,
      email: grant.emails[0]?.email,
      email_verified: grant.emails[0]?.verified,
      hd: grant.emails[0]?.email.split("@")[1],
      ...grant.claims,
    };
    const id_token = [{ alg: "RS256" }, claims, "signature"].map(base64url).join(".");
    this.issued.push(id_token);
    return Response.json({ access_token: grant.token, token_type: "Bearer", id_token });
  }

  /** GitHub refuses with a 200, and answers as a form unless it is asked for JSON. */
  async #githubToken(request) {
    const grant = await this.#redeem("github", request);
    const answer = grant
      ? { access_token: grant.token, scope: grant.asked.scope, token_type: "bearer" }
      : { error: "bad_verification_code" };
    return request.headers.get("accept") === "application/json"
      ? Response.json(answer)
      : new Response(String(new URLSearchParams(answer)));
  }

  #githubEmails({ headers }) {
    if (!headers.get("user-agent")) return new Response("Forbidden", { status: 403 });
    const emails = this.#people.get(headers.get("authorization")?.replace("Bearer ", ""));
    return emails
      ? Response.json(emails.map((entry) => ({ primary: false, visibility: null, ...entry })))
      : Response.json({ message: "Bad credentials" }, { status: 401 });
  }

  async #resend(request) {
    if (!request.headers.get("user-agent")) return new Response("Forbidden", { status: 403 });
    if (request.headers.get("authorization") !== `Bearer ${SETTINGS.RESEND_API_KEY}`)
      return Response.json({ name: "invalid_api_key" }, { status: 403 });
    const mail = await request.json();
    if (!(mail.from && mail.to && mail.subject && mail.text))
      return Response.json({ name: "missing_required_field" }, { status: 422 });
    const key = request.headers.get("idempotency-key") ?? randomUUID();
    if (!this.#mailKeys.has(key)) this.mail.push(mail);
    this.#mailKeys.add(key);
    return Response.json({ id: randomUUID() });
  }
}

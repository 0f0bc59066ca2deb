import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { figure, limits, MINUTE_MS } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";
import type { OAuthSetup } from "../script/oauth-setup.ts";
import type { Sealer } from "../seal.ts";
import type { Store } from "../store.ts";
import type { Client } from "./clients.ts";
import { OAuthError } from "./request.ts";

const CODE_LIFETIME_MS = 10 * MINUTE_MS;

/** What a client asked for at the authorization endpoint. */
export interface Authorization {
  clientId: string;
  redirectUri: string;
  challenge: string;
  scopes: string[];
}

/** One authorization, and the family of tokens that came from it. */
interface Grant extends Authorization {
  number: number;
  /** Of the newest refresh token. It is 0 until the code has been redeemed. */
  serial: number;
  /** When the code, or else the newest refresh token, was issued. */
  issuedAt: number;
  revoked: boolean;
}

interface Counters {
  grants: number;
  /** Access tokens of an earlier epoch have expired. */
  epoch: number;
}

/** A run's codes and tokens. They are sealed to the run, so storage holds none of them. */
export class Grants {
  readonly #grants: Store<Grant>;
  readonly #saved: Store<Counters>;
  readonly #counters: Counters;
  readonly #allScopes: string[];

  constructor(
    store: Store,
    private readonly sealer: Sealer,
    private readonly runId: string,
    private readonly setup: OAuthSetup,
  ) {
    this.#grants = store.within("grant");
    this.#saved = store.within("counters");
    this.#counters = this.#saved.get("") ?? { grants: 0, epoch: 0 };
    this.#allScopes = [...setup.scopes, ...setup.extraScopes];
  }

  issueCode(authorization: Authorization): string {
    if (this.#counters.grants >= limits.oauthGrants) {
      throw new Problem(
        429,
        "too_many_grants",
        `A run makes ${figure(limits.oauthGrants)} grants. Start a new run.`,
      );
    }
    const number = ++this.#counters.grants;
    this.#saved.put("", this.#counters);
    this.#save({ ...authorization, number, serial: 0, issuedAt: Date.now(), revoked: false });
    return this.sealer.seal("code", [this.runId, number]);
  }

  redeem(client: Client, code: string, verifier: string, redirectUri: string | undefined) {
    const { grant } = this.#open("code", code, client);
    if (redirectUri !== undefined && redirectUri !== grant.redirectUri) {
      throw invalidGrant("redirect_uri is not the one that the code was sent to.");
    }
    if (challengeOf(verifier) !== grant.challenge)
      throw invalidGrant("code_verifier does not match code_challenge.");
    if (grant.serial > 0)
      throw this.#revoke(grant, "This code has been used, so its tokens are now revoked.");
    if (Date.now() > grant.issuedAt + CODE_LIFETIME_MS)
      throw invalidGrant("This code has expired.");
    return this.#tokens(this.#rotate(grant), grant.scopes);
  }

  refresh(client: Client, token: string, scopes: string[] | undefined) {
    const { grant, details } = this.#open("refresh", token, client);
    if (scopes?.some((scope) => !grant.scopes.includes(scope))) {
      throw new OAuthError(
        "invalid_scope",
        "A refresh cannot add a scope. Authorize again for it.",
      );
    }
    if (!this.setup.rotatesRefreshTokens) {
      const { refresh_token: _, ...access } = this.#tokens(grant, scopes ?? grant.scopes);
      return access;
    }
    const [serial] = details;
    if (serial === grant.serial) return this.#tokens(this.#rotate(grant), scopes ?? grant.scopes);
    const forgiven = Date.now() - grant.issuedAt < this.setup.refreshGraceSeconds * 1000;
    if (serial === grant.serial - 1 && forgiven) return this.#tokens(grant, scopes ?? grant.scopes);
    throw this.#revoke(
      grant,
      "This refresh token has been used, so its whole family is now revoked.",
    );
  }

  /** The scopes of an access token, or undefined if it is not good for this run now. */
  scopesOf(token: string): string[] | undefined {
    const { grant, details: [epoch, expiresAt = 0, mask = 0] = [] } =
      this.#unseal("access", token) ?? {};
    if (!grant || grant.revoked || epoch !== this.#counters.epoch || expiresAt <= Date.now())
      return undefined;
    return this.#allScopes.filter((_, bit) => mask & (1 << bit));
  }

  /** Whether an access token is of this run, even if it is no longer good. */
  issued(token: string): boolean {
    return this.#unseal("access", token) !== undefined;
  }

  /** Says whether any had been issued. */
  expireAccessTokens(): boolean {
    this.#counters.epoch += 1;
    this.#saved.put("", this.#counters);
    return this.#grants.scan().some(([, { serial, revoked }]) => serial > 0 && !revoked);
  }

  #tokens({ number, serial }: Grant, scopes: string[]) {
    const { accessTokenSeconds } = this.setup;
    const mask = scopes.reduce((bits, scope) => bits | (1 << this.#allScopes.indexOf(scope)), 0);
    const access = [this.#counters.epoch, Date.now() + accessTokenSeconds * 1000, mask, serial];
    return {
      access_token: this.sealer.seal("access", [this.runId, number, ...access]),
      token_type: "Bearer",
      expires_in: accessTokenSeconds,
      refresh_token: this.sealer.seal("refresh", [this.runId, number, serial]),
      ...(scopes.length > 0 && { scope: scopes.join(" ") }),
    };
  }

  #unseal(purpose: string, sealed: string) {
    const [runId, number = "", ...details] = this.sealer.unseal(purpose, sealed) ?? [];
    const grant = runId === this.runId ? this.#grants.get(number) : undefined;
    return grant && { grant, details: details.map(Number) };
  }

  #open(purpose: "code" | "refresh", sealed: string, client: Client) {
    const opened = this.#unseal(purpose, sealed);
    if (opened?.grant.clientId !== client.id)
      throw invalidGrant("It was not issued to this client by this run.");
    if (opened.grant.revoked) throw invalidGrant("The grant has been revoked. Authorize again.");
    return opened;
  }

  #rotate(grant: Grant): Grant {
    return this.#save({ ...grant, serial: grant.serial + 1, issuedAt: Date.now() });
  }

  #revoke(grant: Grant, cause: string): OAuthError {
    this.#save({ ...grant, revoked: true });
    return invalidGrant(cause);
  }

  #save(grant: Grant): Grant {
    this.#grants.put(String(grant.number), grant);
    return grant;
  }
}

const invalidGrant = (cause: string) => new OAuthError("invalid_grant", cause);

const challengeOf = (verifier: string) =>
  sha256(utf8ToBytes(verifier)).toBase64({ alphabet: "base64url", omitPadding: true });

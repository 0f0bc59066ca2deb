import { DurableObject } from "cloudflare:workers";
import { armScenario } from "../catalog/index.ts";
import { asProblem } from "../core/problem.ts";
import { Account } from "./account/account.ts";
import type { CookieCredential, Credential } from "./account/credentials.ts";
import type { Env } from "./env.ts";
import { openEnvelope } from "./exchange/envelope.ts";
import { serveRun } from "./exchange/serve.ts";
import { SharedTurn } from "./exchange/shared-turn.ts";
import { accountApi } from "./routes/api/index.ts";
import type { Opening } from "./server/completion-pages.ts";

/** One per account. It owns every counter, so "call 2" is call 2 from anywhere, at any concurrency. */
export class AccountObject extends DurableObject<Env> {
  readonly #account = new Account(this.ctx, this.env, armScenario("baseline", {}));
  readonly #turn = new SharedTurn();

  override async fetch(request: Request): Promise<Response> {
    const envelope = openEnvelope(request);
    const account = this.#account;
    if (envelope.to === "api") {
      const { credential, url } = envelope;
      return accountApi.fetch(new Request(url, request), { account, credential, env: this.env });
    }
    return serveRun(account, this.#turn, request, envelope).catch((error) =>
      asProblem(error).toRefusal(),
    );
  }

  signIn(id: string, email: string): string {
    return this.#account.signIn(id, email);
  }

  signOut(cookie: CookieCredential): void {
    this.#account.signOut(cookie);
  }

  /** Somebody has opened the page of a URL elicitation. */
  openPage(credential: Credential): Opening {
    if (credential.kind !== "page") return "unknown";
    const run = this.#account.dataOf(credential)?.runs.get(credential.run);
    return run && !run.ended ? run.server().healthy.pages.open(credential.page ?? 0) : "unknown";
  }

  override async alarm(): Promise<void> {
    await this.#account.housekeeping.run();
  }

  /** The live feed only speaks. */
  override webSocketMessage(): void {}

  override webSocketClose(): void {}
}

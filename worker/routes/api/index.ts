import { Hono } from "hono";
import { asProblem } from "../../../core/problem.ts";
import type { Account } from "../../account/account.ts";
import type { Credential } from "../../account/credentials.ts";
import type { Env } from "../../env.ts";
import { mcpOrigin } from "../origins.ts";
import { feedbackRoute } from "./feedback.ts";
import { meRoutes } from "./me.ts";
import { observationRoutes } from "./observations.ts";
import { runRoutes } from "./runs.ts";
import { scriptRoutes } from "./scripts.ts";
import { upstreamRoute } from "./upstream.ts";
import { verdictsRoute } from "./verdicts.ts";

export const accountRoutes = [
  ...meRoutes,
  ...runRoutes,
  verdictsRoute,
  ...scriptRoutes,
  ...observationRoutes,
  upstreamRoute,
  feedbackRoute,
];

/** The routes of an account. They run inside its Durable Object, behind the gate. */
export const accountApi = new Hono<{
  Bindings: { env: Env; account: Account; credential: Credential };
}>();

for (const route of accountRoutes) {
  accountApi.on(route.method, route.path, ({ req, env: { env, account, credential } }) =>
    route.serve({
      env,
      account,
      credential,
      data: account.admit(credential),
      request: req.raw,
      origin: mcpOrigin(new URL(req.url), env),
      param: Object.values<string>(req.param())[0] ?? "",
    }),
  );
}

accountApi.onError((error) => asProblem(error).toResponse());

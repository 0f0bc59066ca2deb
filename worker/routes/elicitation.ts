import { Hono } from "hono";
import { html } from "hono/html";
import { unseal } from "../account/credentials.ts";
import { page } from "../page.ts";
import { Sealer } from "../seal.ts";
import { accountStub, type Edge } from "./edge.ts";

/** The page that a URL elicitation sends a person to. Opening it completes the elicitation. */
export const elicitation = new Hono<Edge>().get("/elicitation/:key", async ({ env, req }) => {
  const credential = unseal(Sealer.of(env.SECRET), req.param("key"), ["page"]);
  const opening = credential && (await accountStub(env, credential.account).openPage(credential));
  if (opening === "too_late") {
    return page(
      "Too late",
      html`<p>The call is no longer waiting for this page. Call the tool again for a new one.</p>`,
    );
  }
  if (opening === "in_time") {
    return page("Done", html`<p>Misfire has seen this page open. Go back to your MCP client.</p>`);
  }
  return page(
    "This link is not valid",
    html`<p>Its run may have ended. Call the tool again for a new one.</p>`,
    404,
  );
});

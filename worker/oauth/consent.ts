import { html } from "hono/html";
import { page } from "../page.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Authority } from "./authority.ts";
import { isLoopbackUri } from "./clients.ts";
import { OAuthError } from "./request.ts";

/**
 * Anybody can register any redirect URI, so only loopback is approved at once. For any other, a
 * person has to see the destination and click: otherwise this would be an open redirect.
 * Gives the page that must come first, if one must.
 */
export function consentPage(
  authority: Authority,
  incoming: Incoming,
  origin: string,
): Promise<Response> | undefined {
  const { params } = incoming;
  let destination: ReturnType<Authority["destination"]>;
  try {
    destination = authority.destination(params);
  } catch (error) {
    if (!(error instanceof OAuthError)) throw error;
    return page(
      "This request cannot be authorized",
      html`<p><code>${error.code}</code>: ${error.message}</p>`,
      error.status,
    );
  }
  const { client, redirectUri } = destination;
  if (isLoopbackUri(redirectUri) || wasClicked(incoming, origin)) return undefined;

  const fields = Object.entries(params).filter(([name]) => name !== "decision");
  return page(
    "Authorize this client?",
    // With no referrer at all, a browser would hide the form's origin from us too.
    html`<meta name="referrer" content="same-origin">
<p>${client.name ? html`A client that calls itself <strong>${client.name}</strong>` : "A client that gave no name"} asks to use one Misfire test run. Either answer sends you to:</p>
<p><code>${new URL(redirectUri).href}</code></p>
<p>Misfire does not know or vouch for that address. If you did not start this, close the page.</p>
<form method="post" action="authorize">
${fields.map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}
<button name="decision" value="approve">Approve</button>
<button name="decision" value="deny">Deny</button>
</form>`,
  );
}

/** Another site can post the same form, but its browser then says where it came from. */
function wasClicked({ httpMethod, params, headers }: Incoming, origin: string): boolean {
  const decided = params.decision === "approve" || params.decision === "deny";
  return httpMethod === "POST" && decided && (headers.get("origin") ?? origin) === origin;
}

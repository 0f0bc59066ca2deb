import * as z from "zod";
import { show, unknownName } from "../../core/validate.ts";
import { renderText, type Values } from "./template.ts";

/**
 * Scripts answer on the origin that also serves the console, so they may set only headers
 * that cannot touch cookies, caches or a browser's security, nor send a client elsewhere.
 */
const ALLOWED = [
  "allow",
  "content-language",
  "content-type",
  "location",
  "mcp-protocol-version",
  "mcp-session-id",
  "ratelimit",
  "ratelimit-policy",
  "retry-after",
  "www-authenticate",
  "x-ratelimit-limit",
  "x-ratelimit-remaining",
  "x-ratelimit-reset",
  "x-request-id",
];

const OWN_LOCATION = /^\{\{url\}\}(\/moved)?(\?[\w=&-]*)?$/;

function objection(name: string, value: string): string | undefined {
  if (!ALLOWED.includes(name)) {
    return `${unknownName("header", name, ALLOWED)} A script may set ${ALLOWED.join(", ")}.`;
  }
  if (!/^[ -~]*$/.test(value) || /\{\{(fill|nest|bytes):/.test(value)) {
    return `Got ${show(value)}. Give printable ASCII, with no generated value.`;
  }
  if (name === "location" && !OWN_LOCATION.test(value)) {
    return `Got ${show(value)}. A redirect stays on the run: give "{{url}}" or "{{url}}/moved".`;
  }
  const rest = value.replaceAll('resource_metadata="{{resourceMetadataUrl}}"', "");
  if (name === "www-authenticate" && /resource_metadata|_uri|[/\\]{2}|https?:|\{\{/i.test(rest)) {
    return `Got ${show(value)}. A challenge stays on the run: its one URL or placeholder is resource_metadata="{{resourceMetadataUrl}}".`;
  }
  return undefined;
}

export const scriptedHeaders = z
  .record(z.string(), z.string().max(1024))
  .superRefine((headers, context) => {
    for (const [name, value] of Object.entries(headers)) {
      const message = objection(name.toLowerCase(), value);
      if (message) context.addIssue({ code: "custom", path: [name], message });
    }
  })
  .describe(`Any of ${ALLOWED.join(", ")}.`);

/** Placeholders can bring in a client's text, which must not break out of its header. */
export const renderHeaders = (headers: Record<string, string>, values: Values) =>
  Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name.toLowerCase(),
      renderText(value, values)
        .slice(0, 2048)
        .replace(/[^ -~]/g, "?"),
    ]),
  );

// What the drivers share. Outside this checkout, import `drive` from "mcp-misfire/driver".
import { readFileSync } from "node:fs";
import { findPackageJSON } from "node:module";
import { drive as follow } from "../../dist/driver/index.js";
import { authProvider } from "./sign-in.js";

const { fetch } = globalThis;

const libraryOf = (name) => ({
  name,
  version: JSON.parse(readFileSync(findPackageJSON(name, import.meta.url), "utf8")).version,
});

/**
 * As `drive`, with `url` as a URL, and `library` as a package's name. Whatever a library has in
 * mind, it reaches no other server.
 */
export const drive = (makeClient, { library, ...options } = {}) =>
  follow(
    (target) => {
      const url = new URL(target.url);
      globalThis.fetch = async (input, init) => {
        const { origin } = new URL(input.url ?? input);
        if (origin !== url.origin) throw new Error(`The driver refused a request to ${origin}`);
        return fetch(input, init);
      };
      authProvider.reset();
      if (target.clientId) authProvider.saveClientInformation({ client_id: target.clientId });
      return makeClient({ ...target, url });
    },
    { reusable: true, library: library && libraryOf(library), ...options },
  );

/** What a person would say to the server's questions. */
export function answer({ params }) {
  if (params.mode === "url") return { action: "accept" };
  // A field with a default is left alone, for the library to fill.
  const fields = Object.entries(params.requestedSchema.properties)
    .filter(([, field]) => !("default" in field))
    .map(([name, field]) => [name, valueFor(field)]);
  return { action: "accept", content: Object.fromEntries(fields) };
}

function valueFor({ type, items, minimum = 1, enum: values, oneOf, anyOf }) {
  if (type === "array") return [valueFor(items)];
  if (type === "boolean") return true;
  if (type === "number" || type === "integer") return minimum;
  return values?.[0] ?? (oneOf ?? anyOf)?.[0].const ?? "yes";
}

/** Every item of a list, for a library that gives one page and leaves the rest to its user. */
export async function allPages(key, listPage) {
  const items = [];
  const seen = new Set();
  for (let cursor; !seen.has(cursor); ) {
    seen.add(cursor);
    const page = await listPage(cursor === undefined ? undefined : { cursor });
    items.push(...page[key]);
    cursor = page.nextCursor;
    if (cursor === undefined) return items;
  }
  throw new Error(`The server's list of ${key} leads back to a page that it has given`);
}

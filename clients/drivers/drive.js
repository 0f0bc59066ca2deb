// What the drivers share. Outside this checkout, import `drive` from "mcp-misfire/driver".
import { drive as follow } from "../../dist/driver/index.js";

/** As `drive`, with `url` as a URL. Whatever a library has in mind, it reaches no other server. */
export const drive = (makeClient) =>
  follow((target) => {
    const url = new URL(target.url);
    const { fetch } = globalThis;
    globalThis.fetch = async (input, init) => {
      const { origin } = new URL(input.url ?? input);
      if (origin !== url.origin) throw new Error(`The driver refused a request to ${origin}`);
      return fetch(input, init);
    };
    return makeClient({ ...target, url });
  });

/** What a person would say to the server's questions. */
export function answer({ params }) {
  if (params.mode === "url") return { action: "accept" };
  const names = Object.keys(params.requestedSchema.properties);
  return { action: "accept", content: Object.fromEntries(names.map((name) => [name, "yes"])) };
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

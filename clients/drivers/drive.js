// What the drivers share. Outside this checkout, import `drive` from "mcp-misfire/driver".
import { readFileSync } from "node:fs";
import { findPackageJSON } from "node:module";
import { drive as follow } from "../../dist/driver/index.js";
import { authProvider } from "./sign-in.js";

const { fetch } = globalThis;
let person;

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
      person = target;
      authProvider.reset(target);
      return makeClient({ ...target, url });
    },
    { reusable: true, library: library && libraryOf(library), ...options },
  );

/** What a person would say to the server's questions. */
export const answer = ({ params }) => person.fillForm(params);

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

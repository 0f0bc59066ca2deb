import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import type { Entry } from "./entries.ts";

/** Gives a function that finds the entries with every word, the best match first. */
export function searcher(entries: Entry[]): (text: string) => Entry[] {
  const index = new MiniSearch<Entry>({
    fields: ["id", "title", "group", "about"],
    processTerm: (word) => stemmer(word),
    searchOptions: {
      combineWith: "AND",
      boost: { id: 3, title: 3 },
      // The last word may be half typed.
      prefix: (_, place, words) => place === words.length - 1,
    },
  });
  index.addAll(entries);
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  return (text) =>
    text.trim() === "" ? entries : index.search(text).flatMap(({ id }) => byId.get(id) ?? []);
}

/** The three kinds of thing that a server lists. */
export const FACETS = ["tools", "resources", "prompts"] as const;
export type Facet = (typeof FACETS)[number];

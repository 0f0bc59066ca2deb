import { type Document, visit } from "yaml";

/** What comes along when text is copied or merged. YAML misreads these, or blames something else. */
const TRACES: [RegExp, string][] = [
  [/^<{7} /gm, "A merge conflict starts here. Resolve it"],
  [/^```/gm, "This line is a Markdown fence. Remove it"],
  [/^[ \t]*\/[/*]/gm, 'This is no comment in YAML or JSON. Remove it, or start it with "#"'],
  [/(?<=^ *-?|^[^#:\n]*: ?)\u00a0/gm, "There is a no-break space here. Type a plain one"],
];

/** The first of them that is not inside quotes or a block of text. */
export function findPasted(text: string, document: Document) {
  const literal: number[][] = [];
  visit(document, {
    Scalar(_, { type, range }) {
      if (range && type !== "PLAIN") literal.push(range);
    },
  });
  const isLiteral = (offset: number) =>
    literal.some(([start = 0, end = 0]) => start <= offset && offset < end);
  return TRACES.flatMap(([pattern, cause]) =>
    [...text.matchAll(pattern)].map(({ index }) => ({ offset: index, cause })),
  ).find(({ offset }) => !isLiteral(offset));
}

/** Shorter runs are also ids, hashes and signatures. */
const LEAST_CHARACTERS = 200;

/** The longest run of base64 in a text. Hex, a long path and one letter repeated are not taken for it. */
export function base64In(text: string): string | undefined {
  return text
    .split(/[^A-Za-z0-9+/]+/)
    .filter((run) => run.length >= LEAST_CHARACTERS)
    .filter((run) => [/[g-z]/, /[G-Z]/, /\d/].every((kind) => kind.test(run)))
    .filter((run) => !/^(\/[A-Za-z0-9]{1,40})+$/.test(run.slice(0, LEAST_CHARACTERS)))
    .sort((a, b) => b.length - a.length)[0];
}

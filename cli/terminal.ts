/** Control characters but newline and tab, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a client or a server, with anything that a terminal would obey spelled out. */
export const inert = (text: string) =>
  text.replace(
    UNSAFE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export const print = (text = "") => console.log(inert(text));

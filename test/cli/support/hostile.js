/** Text that a terminal, a browser or an XML parser would obey. */
export const HOSTILE =
  "\u001b[2J\u001b]0;title\u0007\u009b31m\u202e\r\nPASS forged <script>alert(1)</script>]]>&\"'\u0000";

/** The characters in `text` that a terminal would obey, and that XML mostly forbids. */
export const controlsIn = (text) => text.match(/[^\P{Cc}\n]|\u202e/gu) ?? [];

/** Commands as a report quotes them, for the user to paste. */

export const commandLine = (words: string[]): string => words.map(quote).join(" ");

/** For a POSIX shell. */
const quote = (word: string) =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** How this program was started. Under npm and npx, it is not on the PATH of the user's shell. */
export function program(): string {
  const { npm_lifecycle_event: event, npm_lifecycle_script: script = "" } = process.env;
  if (event === "misfire" && script.endsWith("misfire.js")) return "npm run misfire --";
  return event === "npx" && /^["']?misfire\b/.test(script) ? "npx --no-install misfire" : "misfire";
}

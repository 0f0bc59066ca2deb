/** What a value looks like, which decides how widely it is safe to mask. */

const NO_SECRET = [
  /^(true|false|yes|no|on|off|none|null|undefined|bearer|basic|\W*|\d{1,3})$/i,
  // A variable, a placeholder such as {url}, or a stand-in.
  /^(\$[A-Z_][A-Z_\d]*|\$[{(].*|\$env:\w+|%\w+%|\{\w+\}|<\w+>)$/,
  // A URL, or JSON. A secret in one is found by its place there.
  /^([a-z][a-z\d+.-]*:\/\/|[[{]\s*["{])/i,
  // A path. A key in base64 can start with a slash too, but not with a word after it.
  /^(~?\/\.?[A-Z]?[a-z_-]{2,}(\/|$)|[~.]\.?[/\\]|[A-Z]:[/\\])/,
  /^[\w./\\-]+\.(pem|key|crt|p12|json|ya?ml|toml|txt|env|[cm]?[jt]s|py|sh)$/,
];

/** A value that gives nothing away, whatever its name: a switch, a count, a path or a URL. */
export const isSetting = (value: string): boolean => NO_SECRET.some((shape) => shape.test(value));

const COMMON = [
  /^.{0,5}$/s,
  /^([A-Z]?[a-z]{1,12}|[A-Z]{1,12})$/,
  // An id, such as "tools/call", "tool_error" or "errors.http:503".
  /^[a-z]+([_/][a-z]+){1,2}$|^[a-z_]+(\.[a-z][a-z_\d]*)+(:[\w.-]+)?$/,
  // A small number, a date, a version or an address.
  /^\d{1,7}$|^\d+([.:-]\d+)+$/,
];

/** A value that a report could hold by chance. "topsecret" is a word in form only. */
export const isCommon = (value: string): boolean =>
  COMMON.some((shape) => shape.test(value)) && !/.(secret|passw)|(secret|password)../i.test(value);

const humpsIn = (value: string) => value.match(/[a-z][A-Z]/g)?.length ?? 0;

/** Enough to tell a key from a word, where a secret's name comes before it. */
export const mayBeKey = (value: string): boolean =>
  value.length >= 8 &&
  ((/\d/.test(value) && /[a-z]/i.test(value)) || humpsIn(value) >= 4) &&
  !isCommon(value) &&
  !isSetting(value);

/** Enough to take it for a key where no name says so. */
export const looksRandom = (value: string): boolean =>
  /^[\w+/=~.%-]{16,}$/.test(value) &&
  mayBeKey(value) &&
  humpsIn(value) + (value.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0) >= 4;

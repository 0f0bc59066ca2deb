/** Where a user's own MCP server is, and the credentials that it takes from the environment. */

import { UserError } from "../errors.ts";
import { httpUrl, isToken } from "../options.ts";
import { readCommand } from "../process/words.ts";
import { secretsIn, withParts } from "../secrets/collect.ts";
import type { KnownSecrets } from "../secrets/known.ts";
import { maskCommand } from "../secrets/mask.ts";
import { mayBeKey } from "../secrets/values.ts";

export interface CommandTarget {
  command: string[];
  /** It is added to this process's. */
  env?: Record<string, string | undefined> | undefined;
  cwd?: string | undefined;
}

export interface UrlTarget {
  url: string;
  /** The variable that holds a bearer token. */
  auth_env?: string | null | undefined;
  /** The variable that holds headers, each as "Name: value" on a line. */
  headers_env?: string | null | undefined;
}

export type ServerTarget = CommandTarget | UrlTarget;

const TOKEN = "MISFIRE_SERVER_TOKEN";
const HEADERS = "MISFIRE_SERVER_HEADERS";
/** A part of a path that is this long is no plain word. */
const LONG_PART = 20;

/** A URL, or a command line. */
export function parseTarget(text: string): ServerTarget {
  if (/^\s*[a-z][a-z\d+.-]*:\/\//i.test(text)) {
    if (!httpUrl(text)) {
      throw new UserError(
        `Give the server as an http or https URL, with no user name or password. A credential goes in ${TOKEN} or ${HEADERS}.`,
      );
    }
    const ifSet = (name: string) => (process.env[name] ? name : undefined);
    return { url: text.trim(), auth_env: ifSet(TOKEN), headers_env: ifSet(HEADERS) };
  }
  const remedy = 'Give a URL, or a command such as "node server.js".';
  return { command: readCommand(text, "server", remedy) };
}

/** For messages. A URL's path and query may hold a key. */
export const nameOf = (target: ServerTarget): string =>
  "url" in target ? new URL(target.url).origin : `"${maskCommand(target.command).join(" ")}"`;

export function headersOf({ auth_env, headers_env }: UrlTarget): Record<string, string> {
  const lines = headers_env
    ? required(headers_env, "headers_env", "the headers").split(/\r?\n/)
    : [];
  const pairs = lines
    .filter((line) => line.trim())
    .map((line) => {
      const [, name, value] = /^\s*([\w!#$%&'*+.^`|~-]+):\s*([ -~]*?)\s*$/.exec(line) ?? [];
      if (name && value) return [name.toLowerCase(), value];
      throw new UserError(
        `A line of ${headers_env} is no header. Write each as "Name: value", in ASCII.`,
      );
    });
  if (!auth_env) return Object.fromEntries(pairs);
  const token = required(auth_env, "auth_env", "the bearer token");
  if (isToken(token)) return { ...Object.fromEntries(pairs), authorization: `Bearer ${token}` };
  throw new UserError(
    `The variable ${auth_env}, which auth_env names, has a space or a character that is not ASCII. Export the bearer token in it.`,
  );
}

function required(variable: string, key: string, what: string): string {
  const value = process.env[variable]?.trim();
  if (value) return value;
  throw new UserError(
    `The variable ${variable}, which ${key} names, is not set. Export ${what} in it.`,
  );
}

/** Gives `add` the target's credentials. A URL's may be in any header or parameter, or in its path. */
export function collectCredentials(target: ServerTarget, add: KnownSecrets["add"]): void {
  if ("command" in target) {
    add(secretsIn(target.command), { stated: true });
    add(secretsIn({ ...process.env, ...target.env }));
    return;
  }
  const headers = headersOf(target);
  const { pathname, searchParams } = new URL(target.url);
  const keys = pathname.split("/").filter((part) => mayBeKey(part) || part.length >= LONG_PART);
  add(secretsIn([headers, target.url]), { stated: true });
  add([...Object.values(headers), ...searchParams.values(), ...keys].flatMap(withParts));
}

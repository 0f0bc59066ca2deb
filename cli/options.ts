import { InvalidArgumentError } from "commander";

/** Parsers of flags, for commander. */

export const MAX_SECONDS = 86_400;
/** When a sweep kills its client. */
export const DEFAULT_TIMEOUT_S = 20;
export const MAX_REQUEST_TIMEOUT_S = 120;
/** They are built to dist/clients. */
export const BUNDLED_CLIENTS = ["reference", "careful"] as const;
export const MAX_REPEAT = 100_000;
/** An account can have no more requests open than this. */
export const MAX_CONCURRENCY = 256;

/** Gathers every use of a flag. */
export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= MAX_SECONDS) return Number(text);
  throw new InvalidArgumentError(`Give a number of seconds above 0, and at most ${MAX_SECONDS}.`);
}

export const wholeNumber = (min: number, max: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
};

/** A URL that fetch would take: http or https, with no user name or password. */
export function httpUrl(text: string): URL | undefined {
  const url = URL.parse(text);
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

export const isToken = (text: string) => /^[!-~]+$/.test(text);

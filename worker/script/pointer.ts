import { asObject, isObject } from "../../core/json.ts";

/** JSON pointers (RFC 6901). Values are never changed in place, so scripts can be shared. */

export const tokensOf = (pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));

/** Beyond the RFC, -1 is an array's last item and -2 the one before, for a list whose length a script does not know. */
const isIndex = (token: string) => /^(0|-?[1-9]\d*)$/.test(token);

function child(value: unknown, token: string): unknown {
  if (Array.isArray(value)) return isIndex(token) ? value.at(Number(token)) : undefined;
  return isObject(value) && Object.hasOwn(value, token) ? value[token] : undefined;
}

export const valueAt = (root: unknown, pointer: string) => tokensOf(pointer).reduce(child, root);

/** Makes missing parents. In an array, `-` or an index past the end appends, and `*` is every item. */
export const withValue = (root: unknown, pointer: string, value: unknown) =>
  replace(root, tokensOf(pointer), value);

/** Removing what is not there changes nothing. */
export const without = (root: unknown, pointer: string) =>
  replace(root, tokensOf(pointer), undefined);

function replace(parent: unknown, [token, ...rest]: string[], value: unknown): unknown {
  if (token === undefined) return value;
  if (token === "*" && Array.isArray(parent))
    return parent.map((item) => replace(item, rest, value)).filter((item) => item !== undefined);
  const isAbsent = child(parent, token) === undefined;
  if (isAbsent && (value === undefined || rest.includes("*"))) return parent;
  const next = replace(child(parent, token), rest, value);
  if (Array.isArray(parent) && (token === "-" || isIndex(token))) {
    const index = token === "-" ? parent.length : Number(token);
    return next === undefined ? parent.toSpliced(index, 1) : parent.toSpliced(index, 1, next);
  }
  const object = { ...asObject(parent), [token]: next };
  if (next === undefined) delete object[token];
  return object;
}

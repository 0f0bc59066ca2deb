/** The token of an `Authorization: Bearer` header. */
export const bearerOf = (headers: Headers) =>
  /^\s*bearer\s+(\S.*)$/i.exec(headers.get("authorization") ?? "")?.[1]?.trim();

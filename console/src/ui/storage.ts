/** A browser that blocks site data throws at any use of it. What was to be kept then lasts for the visit. */
export function withStorage<T>(
  kind: "localStorage" | "sessionStorage",
  use: (storage: Storage) => T,
): T | undefined {
  try {
    return use(window[kind]);
  } catch {
    return undefined;
  }
}

export const MODERN_REVISION = "2026-07-28";
export const LEGACY_REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26"] as const;
export const REVISIONS = [MODERN_REVISION, ...LEGACY_REVISIONS] as const;
/** It has no Streamable HTTP. On a channel it is served wherever 2025-03-26 is. */
export const FIRST_REVISION = "2024-11-05";
export const ERAS = ["modern", "legacy"] as const;

export type Revision = (typeof REVISIONS)[number];
export type Era = (typeof ERAS)[number];

/** Revisions are dates, so later ones sort later. */
export const eraOf = (revision: string | null): Era =>
  revision !== null && revision >= MODERN_REVISION ? "modern" : "legacy";

/** A key of `_meta` in the protocol's own namespace. */
export const metaKey = (name: string) => `io.modelcontextprotocol/${name}`;

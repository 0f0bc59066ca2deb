import type { Known } from "../../../clients/known.ts";

const files = import.meta.glob<Known>("../../../clients/known/*.json", {
  eager: true,
  import: "default",
});

export const KNOWN = Object.values(files);

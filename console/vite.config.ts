import type { UserConfig } from "vite";
import { currentDigest } from "../clients/publish/digest.ts";

export default {
  define: { CURRENT_DIGEST: JSON.stringify(currentDigest()) },
  build: {
    // React Query marks its modules "use client", which means nothing without a React server.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
} satisfies UserConfig;

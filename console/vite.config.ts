import type { UserConfig } from "vite";

export default {
  build: {
    // React Query marks its modules "use client", which means nothing without a React server.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
} satisfies UserConfig;

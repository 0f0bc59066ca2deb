import { expireObservations } from "./record/expiry.ts";
import { serve } from "./routes/app.ts";
import type { EdgeEnv } from "./routes/edge.ts";

export { AccountObject } from "./account-object.ts";

export default {
  fetch: serve,
  scheduled: (_, env) => expireObservations(env.DB),
} satisfies ExportedHandler<EdgeEnv>;

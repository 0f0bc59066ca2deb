import type { Env } from "./env.ts";
import { expireObservations } from "./record/expiry.ts";
import { serve } from "./routes/app.ts";

export { AccountObject } from "./account-object.ts";

export default {
  fetch: serve,
  scheduled: (_, env) => expireObservations(env.DB),
} satisfies ExportedHandler<Env>;

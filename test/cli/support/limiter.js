import { join } from "node:path";
import { Response } from "miniflare";

const ENTRY = `
import worker from "./index.js";
export { AccountObject } from "./index.js";

export default {
  fetch(request, env, context) {
    const limit = async () => ({ success: (await env.LIMITER.fetch("http://limiter/")).ok });
    return worker.fetch(request, { ...env, MCP_LIMITER: { limit } }, context);
  },
};`;

/** The platform's rate limiter counts by the minute. This one refuses when a test says so. */
export class Limiter {
  refuses = () => false;

  /** For `start`. */
  adjust = (options) => ({
    ...options,
    modules: [
      { type: "ESModule", path: join(options.modulesRoot, "limited.js"), contents: ENTRY },
      ...options.modules,
    ],
    serviceBindings: {
      ...options.serviceBindings,
      LIMITER: () => new Response(null, { status: this.refuses() ? 429 : 204 }),
    },
  });
}

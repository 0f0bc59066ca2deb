import type { Env } from "../../env.ts";
import { github } from "./github.ts";
import { google } from "./google.ts";
import type { Provider } from "./provider.ts";

export const providers = [google, github];

/** The deployment's OAuth app at a provider, if both halves of it are set. */
export function appOf(provider: Provider, env: Env): { id: string; secret: string } | undefined {
  const { id, secret } = provider.app(env);
  return id && secret ? { id, secret } : undefined;
}

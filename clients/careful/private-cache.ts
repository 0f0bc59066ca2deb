import {
  type CacheKey,
  InMemoryResponseCacheStore,
  type OAuthClientProvider,
} from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";

/**
 * Takes a private result for stale once the access token has changed. The SDK would go on serving
 * it after another person has signed in.
 */
export const privateCache: Repair = () => {
  let provider: OAuthClientProvider | undefined;
  const currentToken = async () => (await provider?.tokens())?.access_token;
  return {
    provider(given) {
      provider = given;
    },
    options({ responseCacheStore: store = new InMemoryResponseCacheStore(), ...options }) {
      const fetchedWith = new Map<string, string | undefined>();
      const idOf = ({ method, params, partition }: CacheKey) =>
        JSON.stringify([method, params, partition]);
      return {
        ...options,
        responseCacheStore: {
          async set(key, entry) {
            fetchedWith.set(idOf(key), await currentToken());
            return store.set(key, entry);
          },
          async get(key) {
            const entry = await store.get(key);
            const isOwn = fetchedWith.get(idOf(key)) === (await currentToken());
            // A stale list still tells the SDK the schemas of the tools.
            return entry && entry.scope !== "public" && !isOwn ? { ...entry, expiresAt: 0 } : entry;
          },
          delete: (key) => store.delete(key),
          evict: (method) => store.evict(method),
          clear: () => store.clear(),
        },
      };
    },
  };
};

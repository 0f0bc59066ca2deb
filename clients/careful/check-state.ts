import type { Repair } from "./repair.ts";

/**
 * Sends a `state` with each sign-in, and refuses a callback that does not bring it back. The SDK
 * leaves both to the application. Without them, someone else's code can be slipped in.
 */
export const checkState: Repair = () => {
  const sent = new Set<string>();
  return {
    provider(provider) {
      provider.state = () => {
        const state = crypto.randomUUID();
        sent.add(state);
        return state;
      };
    },
    callback(query) {
      if (sent.delete(query.get("state") ?? "")) return;
      throw new Error("The sign-in came back with a state that this client did not send.");
    },
  };
};

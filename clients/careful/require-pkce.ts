import type { Repair } from "./repair.ts";

/** Refuses to sign in at a server that does not declare PKCE. The SDK checks only a list that is there. */
export const requirePkce: Repair = () => ({
  provider(provider) {
    const redirect = provider.redirectToAuthorization.bind(provider);
    provider.redirectToAuthorization = async (url) => {
      const metadata = (await provider.discoveryState?.())?.authorizationServerMetadata;
      if (!metadata?.code_challenge_methods_supported?.includes("S256")) {
        throw new Error(
          "The authorization server does not declare PKCE: S256 is not in its code_challenge_methods_supported.",
        );
      }
      return redirect(url);
    };
  },
});

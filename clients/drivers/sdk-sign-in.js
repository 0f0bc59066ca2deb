import { auth } from "@modelcontextprotocol/client";
import { authProvider } from "./sign-in.js";

/** For libraries that are built on SDK 2.x and keep its transport to themselves. */
export const signInAt = (serverUrl) =>
  authProvider.finishingWith((callback) =>
    auth(authProvider, {
      serverUrl,
      authorizationCode: callback.get("code"),
      iss: callback.get("iss") ?? undefined,
    }),
  );

import { auth } from "@modelcontextprotocol/client";
import { signIn, url } from "./drive.js";

/** For libraries that are built on SDK 2.x and keep its transport to themselves. */
export const finishSignIn = (callback) =>
  auth(signIn, {
    serverUrl: url,
    authorizationCode: callback.get("code"),
    iss: callback.get("iss") ?? undefined,
  });

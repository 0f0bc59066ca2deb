import { meQuery, queryClient } from "../api/queries.ts";
import { send } from "../api/request.ts";
import { reload } from "../api/window-account.ts";
import { forgetAllDrafts } from "../ui/drafts.ts";
import { navigate } from "../ui/router.tsx";
import { withStorage } from "../ui/storage.ts";

/** What the sign-in page says about how the person came to it. */
export interface Greeting {
  tone: "good" | "bad";
  text: string;
  /** The page that the person came to. */
  path: string;
}

const SIGN_IN_ERRORS = new Map([
  ["denied", "You declined at the provider."],
  ["wrong_state", "That sign-in expired, or began in another browser. Start it again from here."],
  [
    "unverified_email",
    "That account has no verified email. Verify it with the provider, then try again.",
  ],
  ["not_allowed", "That email is not allowed here. Use another, or ask whoever runs this copy."],
  ["not_configured", "That way of signing in is not set up on this copy."],
  ["provider_failed", "The provider did not complete the sign-in. Try again in a moment."],
  ["rate_limited", "There have been too many sign-ins from your address. Wait a minute."],
]);

export async function signInWithToken(token: string): Promise<void> {
  await send("POST", "/auth/token", { body: { token } });
  await queryClient.invalidateQueries(meQuery);
}

/** Loads the console afresh, so that nothing of the account stays in memory. */
export function leave(fragment: "" | "#erased" = ""): void {
  forgetAllDrafts();
  history.replaceState(null, "", `/${fragment}`);
  reload();
}

const RETURN_KEY = "misfire-return";

/** A provider sends the person back to "/", so the page that they came for is kept meanwhile. */
export const rememberPage = () =>
  withStorage("sessionStorage", (it) =>
    it.setItem(RETURN_KEY, location.pathname + location.search),
  );

function returnToPage() {
  const page = withStorage("sessionStorage", (it) => it.getItem(RETURN_KEY));
  withStorage("sessionStorage", (it) => it.removeItem(RETURN_KEY));
  if (page && location.pathname === "/")
    navigate(location.origin + page + location.hash, { replace: true });
}

/** Acts on the URL's fragment, after taking it out of the address bar: it may hold a token. */
export async function readArrival(): Promise<Greeting | undefined> {
  returnToPage();
  if (!location.hash) return undefined;
  // A token that someone chose may have a "+" in it, which is not a space here.
  const fragment = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  navigate(location.pathname + location.search, { replace: true });

  const path = location.pathname;
  const token = fragment.get("token");
  if (token !== null) {
    return signInWithToken(token).then(
      () => undefined,
      ({ message }: Error) => ({ tone: "bad", text: message, path }),
    );
  }
  const code = fragment.get("signin-error");
  if (code !== null)
    return {
      tone: "bad",
      text: SIGN_IN_ERRORS.get(code) ?? "The sign-in failed. Try again.",
      path,
    };
  if (fragment.has("erased"))
    return { tone: "good", text: "Everything has been erased, and you are signed out.", path };
  return undefined;
}

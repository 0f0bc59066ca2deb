import { join } from "node:path";

/** Besides PATH, all that a recipe's program gets of the user's environment: what starts a program on Windows. */
const INHERITED = ["PATHEXT", "SystemRoot", "ComSpec"];
/** Some clients take `*` only when it stands alone, and some never match it to an IP address. */
const NO_PROXY = ["127.0.0.1", "localhost", "::1", "*"];

interface Places {
  home: string;
  temp: string;
  path: string;
  /** The run's URL. */
  url: string;
}

/** An environment that leads to nothing of the user's. */
export function freshEnvironment({ home, temp, path, url }: Places): NodeJS.ProcessEnv {
  // With no proxy in its environment, a client may still use the one in the system's settings.
  const noProxy = [...new Set([new URL(url).hostname, ...NO_PROXY])].join();
  return {
    ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    PATH: path,
    HOME: home,
    USERPROFILE: home,
    APPDATA: join(home, "AppData", "Roaming"),
    LOCALAPPDATA: join(home, "AppData", "Local"),
    TMPDIR: temp,
    TEMP: temp,
    TMP: temp,
    NO_PROXY: noProxy,
    no_proxy: noProxy,
    // Linux's keyring is on the session bus, which a client finds by the user's id if this is not set.
    DBUS_SESSION_BUS_ADDRESS: "unix:path=/dev/null",
    NO_COLOR: "1",
    // A 401 must not open the user's browser.
    BROWSER: "true",
    NO_BROWSER: "1",
  };
}

// The process that holds a library user's server. It lives no longer than its parent.
import { once } from "node:events";
import { describeError } from "../errors.ts";
import { startLocalServer } from "../local/server.ts";

const parentGone = once(process, "disconnect");
const tell = (message: object) => process.connected && process.send?.(message);

try {
  const { url, token, stop } = await startLocalServer(JSON.parse(process.env.MISFIRE_HOST ?? "{}"));
  tell({ url, token });
  await parentGone;
  await stop();
} catch (error) {
  tell({ error: describeError(error) });
}

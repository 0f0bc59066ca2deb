// The client in front of a gateway: the careful one, which notes what came through.
import { REPAIRS } from "../careful/index.ts";
import { carefulMembers } from "./careful-members.js";
import { drive } from "./drive.js";

const noting = (passed) => () => ({
  fetch: (next) => async (url, init) => {
    const response = await next(url, init);
    if (!response.ok && !response.headers.has("retry-after"))
      passed.withoutRetryAfter.push(response.status);
    return response;
  },
  afterConnect({ transport }) {
    const { onmessage } = transport;
    transport.onmessage = (message, extra) => {
      if (message.method) passed.firstAt[message.method] ??= Date.now();
      onmessage(message, extra);
    };
  },
});

await drive((target) => {
  const passed = { firstAt: {}, withoutRetryAfter: [] };
  const repairs = [...Object.values(REPAIRS), noting(passed)];
  // A gateway might pass on the requests of a sign-in, which would then look like its own.
  return { ...carefulMembers(target, repairs, { signsIn: false }), passed: () => passed };
});

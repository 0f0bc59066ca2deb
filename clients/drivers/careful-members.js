import { CarefulClient } from "../careful/index.ts";
import { answerTask, info, negotiation, onprogress, options, setHandlers } from "./sdk.js";
import { authProvider } from "./sign-in.js";
import { SocketTransport } from "./socket-transport.js";

/** The careful client with these repairs, as a driver's members. */
export function carefulMembers({ url, command, timeoutMs }, repairs, { signsIn = true } = {}) {
  const server = url.protocol === "tcp:" ? { transport: () => new SocketTransport(url) } : { url };
  const careful = new CarefulClient({
    ...(command ? { stdio: { command } } : server),
    info,
    timeoutMs,
    repairs,
    options: { ...options, ...negotiation },
    ...(signsIn && { authProvider }),
    prepare: setHandlers,
    answer: answerTask,
  });
  const list = (method, key) => async () =>
    (await careful.use((client, limits) => client[method](undefined, limits)))[key];
  return {
    connect: () => careful.connect(),
    list: list("listTools", "tools"),
    listResources: list("listResources", "resources"),
    listPrompts: list("listPrompts", "prompts"),
    call: (name, args) => careful.callTool({ name, arguments: args }, { onprogress }),
    readResource: (uri) => careful.use((client, limits) => client.readResource({ uri }, limits)),
    getPrompt: (name, args) =>
      careful.use((client, limits) => client.getPrompt({ name, arguments: args }, limits)),
    instructions: () => careful.use(async (client) => client.getInstructions()),
    async signIn() {
      const callback = authProvider.takeCallback();
      if (callback) await careful.finishSignIn(callback);
      return callback !== undefined;
    },
    close: () => careful.close(),
    use: (request) => careful.use(request),
  };
}

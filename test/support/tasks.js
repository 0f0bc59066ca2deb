import { until } from "./peer.js";

/** What a client declares to be given tasks, and to be asked by them. */
export const TASK_CAPABILITIES = {
  elicitation: {},
  extensions: { "io.modelcontextprotocol/tasks": {} },
};

/** Makes a call as a task, in the peer's era. */
export async function beginTask(peer, params) {
  const { json } = await peer.call({ ...(peer.era === "legacy" && { task: {} }), ...params });
  const handle = json.result.task ?? json.result;
  const send = async (method, more) =>
    (await peer.request(`tasks/${method}`, { taskId: handle.taskId, ...more })).json;
  const task = {
    handle,
    send,
    get: async () => (await send("get")).result,
    /** Polls until the answer is no longer "working", and gives that response. */
    async settled() {
      let response;
      await until(async () => {
        response = await send("get");
        return response.result?.status !== "working";
      });
      return response;
    },
    /** What the call would have given: `{ result }` or `{ error }`. */
    ending: async () => (peer.era === "legacy" ? send("result") : (await task.settled()).result),
  };
  return task;
}

export const reportIn = ({ result }) => JSON.parse(result.content[0].text);

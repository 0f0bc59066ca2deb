export { Api } from "./api.ts";
export { startLocalServer } from "./local/server.ts";

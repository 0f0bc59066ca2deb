import { at, user } from "./command.js";

/** Runs misfire check against `server`. It gives the output, and both reports. */
export const checker =
  (server) =>
  async (config, { me = user(), env = {}, flags = [] } = {}) => {
    const files = ["--config", me.write("checks.yaml", config), "--json", "out.json"];
    const done = await me.run("check", at(server), files, flags, "--junit", "out.xml", { env });
    return { ...done, ...me.readJson("out.json"), junit: me.read("out.xml") };
  };

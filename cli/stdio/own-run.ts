import type { ArmingInput } from "../../worker/types.ts";
import { type Address, Api } from "../api.ts";
import { type ArmingFlags, armingFromFlags, asksToArm } from "../arming.ts";
import { lastRun } from "./application.ts";
import { type Link, openLink, Refused } from "./link.ts";

/** Goes back to the run that `folder` names, if that is still live, or else arms a new one. */
export async function joinOwnRun(
  server: Address,
  flags: ArmingFlags,
  folder: string | undefined,
): Promise<Link> {
  const join = (path: string) => openLink({ url: new URL(path, server.url) });
  const last = folder && lastRun.read(folder);
  if (last) {
    try {
      return await join(last);
    } catch (error) {
      if (!(error instanceof Refused && [401, 410].includes(error.status))) throw error;
    }
  }
  const api = new Api(server);
  const { url } = await api.arm({ ...(await armingOf(api, flags)), label: "misfire stdio" });
  const { pathname } = new URL(url);
  if (folder) lastRun.write(folder, pathname);
  return join(pathname);
}

async function armingOf(api: Api, flags: ArmingFlags): Promise<ArmingInput> {
  const { scenario, param, script, tools } = flags;
  if ((param ?? script ?? tools) === undefined) return { scenario };
  return armingFromFlags(api, asksToArm(flags) ? flags : { ...flags, scenario: "baseline" });
}

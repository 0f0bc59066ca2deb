import * as z from "zod";
import { isObject } from "../../../core/json.ts";
import { limits } from "../../../core/limits.ts";
import { Problem } from "../../../core/problem.ts";
import { invalid, show, unknownName } from "../../../core/validate.ts";
import { checkedScript } from "../../script/check.ts";
import { warningsOf } from "../../script/warnings/index.ts";
import { CUSTOM } from "./arming.ts";
import { type Caller, route } from "./route.ts";
import { savedScriptSchema, scriptBodySchema, scriptEntrySchema } from "./schemas.ts";

const NAME = /^\w[\w.-]{0,63}$/;

export const scriptRoutes = [
  route(
    {
      method: "GET",
      path: "/api/scripts",
      summary: "The account's own scripts",
      response: z.object({ scripts: z.array(scriptEntrySchema) }),
    },
    (caller) => ({ scripts: entries(caller) }),
  ),
  route(
    {
      method: "GET",
      path: "/api/scripts/:name",
      summary: "A saved script",
      response: savedScriptSchema,
    },
    async (caller) => {
      const entry = find(caller);
      const script = await caller.data.saved.script(entry.name);
      if (!script) throw missing(caller);
      return { ...entry, script, warnings: warningsOf(script) };
    },
  ),
  route(
    {
      method: "PUT",
      path: "/api/scripts/:name",
      summary: 'Save a script, bare or as {"script": …}',
      changes: "scripts",
      query: z.strictObject({
        replaces: z
          .string()
          .optional()
          .describe(
            'The savedAt of the version that it is to replace, or "nothing". Any other gives 409.',
          ),
        renames: z
          .string()
          .optional()
          .describe("Its former name, which is deleted in the same step."),
        basedOn: z
          .string()
          .optional()
          .describe("A savedAt of the former name. Any other version of that is kept."),
      }),
      body: scriptBodySchema,
      maxBodyBytes: limits.scriptBodyBytes,
      response: savedScriptSchema,
    },
    (caller, { query, body }) => {
      if (!NAME.test(caller.param)) {
        const message = `Got ${show(caller.param)}. Give up to 64 letters, digits, "_", "-" or ".", such as "slow-orders".`;
        throw invalid([{ path: "name", message }]);
      }
      const script = checkedScript(unwrap(body()));
      const { replaces, renames, basedOn } = query();
      const all = entries(caller);
      const saved = all.find(({ name }) => name === caller.param);
      const former = all.find(({ name }) => name === renames);
      if (saved && !isVersion(saved, replaces)) {
        const message = `A script ${show(saved.name)} was saved at ${saved.savedAt}, and is not the one that this was to replace. Read it, or give another name.`;
        throw new Problem(409, "script_changed", message);
      }
      if (former && isVersion(former, basedOn)) caller.data.saved.deleteScript(former.name);
      caller.data.saved.saveScript(caller.param, script);
      return { ...find(caller), script, warnings: warningsOf(script) };
    },
  ),
  route(
    {
      method: "DELETE",
      path: "/api/scripts/:name",
      summary: "Delete a saved script. Runs that hold it go on",
      changes: "scripts",
    },
    (caller) => caller.data.saved.deleteScript(find(caller).name),
  ),
];

/** What GET gives can be PUT back as it is. */
const unwrap = (body: unknown) => (isObject(body) && "script" in body ? body.script : body);

const entries = ({ data }: Caller) =>
  data.saved.scripts().map(({ name, savedAt }) => ({
    name,
    scenario: CUSTOM + name,
    savedAt: new Date(savedAt).toISOString(),
  }));

/** With no `wanted`, any version will do. */
const isVersion = ({ savedAt }: { savedAt: string }, wanted = savedAt) => savedAt === wanted;

function find(caller: Caller) {
  const entry = entries(caller).find(({ name }) => name === caller.param);
  if (!entry) throw missing(caller);
  return entry;
}

function missing(caller: Caller): Problem {
  const known = entries(caller).map(({ name }) => name);
  const message = known.length
    ? unknownName("script", caller.param, known)
    : `There is no script ${show(caller.param)}. Save one with PUT.`;
  return new Problem(404, "not_found", message);
}

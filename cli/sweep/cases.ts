import { createHash } from "node:crypto";
import { parse } from "node:path";
import type { Transport } from "../../core/codes.ts";
import { caseOfScript } from "../../findings/case.ts";
import type { Api } from "../api.ts";
import { matchesCase } from "../arming.ts";
import { type CallFlags, callForScript, chooseCall, chooseRealCall } from "../attempt/call.ts";
import { catalogCases, controlsAmong, type RunnableCase, type Tooling } from "../attempt/cases.ts";
import { LEGACY_CONTROL } from "../attempt/eras.ts";
import { isMixId } from "../attempt/mixes.ts";
import { UserError } from "../errors.ts";
import { readScript, readTools } from "../files/arming.ts";
import { InputFile } from "../files/input-file.ts";
import { upstreamOf } from "../upstream/tools.ts";

export interface CaseFlags extends CallFlags {
  only?: string[];
  skip?: string[];
  script?: string[];
  tools?: string;
  transport: Transport;
}

export interface Selection {
  cases: RunnableCase[];
  /** They run when a case needs them, even if they are not among the cases. Only `--skip` leaves one out. */
  controls: RunnableCase[];
  /** The choices that were made for the user. */
  notes: string[];
  /** To be said before the sweep starts. */
  warning?: string;
}

/**
 * The catalog's cases that the flags leave in, with the short delays of a sweep, and the user's.
 * `failedBefore` has the ids of the cases with findings in the baseline.
 */
export async function selectCases(
  api: Api,
  flags: CaseFlags,
  failedBefore: string[] = [],
): Promise<Selection> {
  const upstream = await upstreamOf(api);
  if (upstream && flags.tools !== undefined)
    throw new UserError("The upstream lists its own tools. Leave out --tools.");
  const tools = flags.tools === undefined ? undefined : await readTools(api, flags.tools);
  const { call, note, warning } = upstream
    ? chooseRealCall(upstream, flags)
    : chooseCall(tools, flags);
  const listed = await api.scenarios();
  // A mix that the catalog does not list is swept if it is named, or to see whether it still fails.
  const unlisted = [...new Set([...(flags.only ?? []).flatMap(splitList), ...failedBefore])].filter(
    (id) => isMixId(id) && !listed.some(({ cases }) => cases.some((each) => each.id === id)),
  );
  const mixes = await Promise.all(unlisted.map((id) => api.scenarios(id)));
  const catalog = catalogCases([...listed, ...mixes.flat()], { tools, call }, flags.transport);
  const own = await Promise.all(
    (flags.script ?? []).map((file) =>
      scriptCase(api, file, { tools, call }, upstream !== undefined),
    ),
  );
  refuseTwins(own);

  const all = [...catalog, ...own];
  const wanted = new Set(flags.only ? [...matching(all, "--only", flags.only), ...own] : all);
  const skipped = new Set(matching(all, "--skip", flags.skip ?? []));
  const left = all.filter((each) => !skipped.has(each));
  const cases = left.filter((each) => wanted.has(each));
  if (cases.length === 0) throw new UserError("--skip leaves no case to run. Narrow it.");
  // Skipping the mixes is not to skip every case's legacy form with them.
  const isKept = (each: RunnableCase) =>
    each.about.id === LEGACY_CONTROL
      ? !flags.skip?.flatMap(splitList).includes(LEGACY_CONTROL)
      : !skipped.has(each);
  const controls = controlsAmong(all).filter(isKept);
  return { cases, controls, notes: note ? [note] : [], warning };
}

async function scriptCase(
  api: Api,
  file: string,
  given: Tooling,
  isReal: boolean,
): Promise<RunnableCase> {
  // --tools stands in for the default tool, and not for those that a script brings.
  const written = Object(new InputFile(file).value);
  const tools = (written.script ?? written).server?.tools ? undefined : given.tools;
  const script = await readScript(api, file, tools);
  const digest = createHash("sha256").update(JSON.stringify(script)).digest("hex").slice(0, 16);
  return {
    about: {
      // The name is given to --only, where other characters would be read as a pattern.
      id: `script:${parse(file).name.replace(/[^\p{L}\p{N}_.-]/gu, "_")}`,
      scenario: "custom",
      params: {},
      summary: `Your script ${file}.`,
      correctClient: "",
      spec: "",
      script: { file, digest },
    },
    arming: { script, tools },
    definition: caseOfScript(script?.expects),
    call: isReal ? given.call : callForScript(script, given),
  };
}

function refuseTwins(own: RunnableCase[]) {
  for (const [id, alike] of Map.groupBy(own, ({ about }) => about.id)) {
    if (alike.length === 1) continue;
    const files = alike.map(({ about }) => about.script?.file).join(" and ");
    throw new UserError(`${files} would be the same case, ${id}. Rename one, or give it once.`);
  }
}

const matching = (all: RunnableCase[], flag: string, values: string[]) =>
  values.flatMap(splitList).flatMap((pattern) => {
    const found = all.filter(({ about }) => matchesCase(about.id, pattern));
    if (found.length > 0) return found;
    const [scenario] = pattern.split(":");
    const siblings = all.flatMap(({ about }) => (about.scenario === scenario ? about.id : []));
    const remedy =
      siblings.length > 0
        ? `The cases of ${scenario} are ${siblings.join(", ")}.`
        : 'Give an id from misfire scenarios, or a quoted pattern such as "stream.*".';
    throw new UserError(`${flag} "${pattern}" matches no case. ${remedy}`);
  });

/** Commas part patterns, except inside the braces of one. */
const splitList = (text: string) => text.split(/,(?![^{]*})/).map((pattern) => pattern.trim());

import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { SEVERITIES, type Severity, type Status, type Transport } from "../../core/codes.ts";
import { isVerdict } from "../../findings/finding.ts";
import { attemptsOf, type CaseFacts, type CaseResult } from "../attempt/result.ts";
import { UserError } from "../errors.ts";
import { InputFile } from "../files/input-file.ts";
import { reportFile } from "../files/text.ts";
import type { Change, Comparison, Report } from "../report/model.ts";
import { reasonsOf, STATUS_NAMES } from "../report/words.ts";
import {
  type Conduct,
  conductOf,
  isShortForm,
  type Line,
  readShortForm,
  renderShortForm,
} from "./baseline-file.ts";
import { type Armed, readReport } from "./baseline-upgrade.ts";

interface Flags {
  transport: Transport;
  /** For messages. By default, "sweep". */
  command?: string;
  updateBaseline?: boolean;
  failOn?: Severity;
  only?: string[];
  skip?: string[];
}

/** What a baseline needs of a case. A sweep's cases also have what their client did. */
export type Verdict = Identity & Pick<CaseResult, "status" | "findings" | "reason" | "unjudged">;
type Identity = Pick<CaseFacts, "id"> & Partial<Pick<CaseFacts, "params" | "script">>;
type Result = Verdict | CaseResult;

/** What an earlier sweep or preview found in each case. */
export class Baseline {
  readonly #path: string;
  readonly #flags: Flags;
  readonly #lines: Map<string, Line & Armed>;
  readonly #isShort: boolean;
  readonly #write: ((text: string) => void) | undefined;

  constructor(path: string, flags: Flags) {
    this.#path = path;
    this.#flags = flags;
    const file = existsSync(path) ? new InputFile(path) : undefined;
    this.#isShort = !file || isShortForm(file);
    const { transport, cases } = file
      ? (this.#isShort ? readShortForm : readReport)(file)
      : this.#blank();
    if (transport !== flags.transport)
      throw new UserError(
        `The baseline ${path} is of a sweep over ${transport}. Keep one for each transport.`,
      );
    this.#lines = new Map(Object.entries(cases));
    this.#write = reportFile(flags.updateBaseline ? path : undefined);
  }

  #blank() {
    if (this.#flags.updateBaseline) return { transport: this.#flags.transport, cases: {} };
    throw new UserError(`There is no baseline ${this.#path}. To write it, add --update-baseline.`);
  }

  /** A comparison of nothing would pass whatever the client did. */
  requireOverlap(cases: Identity[]): void {
    if (this.#write || cases.some((each) => this.#counterpart(each))) return;
    const why = cases.some(({ id }) => this.#lines.has(id))
      ? ": those that it has were run with other parameters"
      : "";
    throw new UserError(
      `The baseline ${this.#path} shares no case with this ${this.#flags.command ?? "sweep"}${why}. Write it again with --update-baseline.`,
    );
  }

  get ids(): string[] {
    return [...this.#lines.keys()];
  }

  /** The ids of the cases that had findings. */
  get failed(): string[] {
    return [...this.#lines].flatMap(([id, { status }]) => (status === "findings" ? id : []));
  }

  statusOf(id: string): Status | undefined {
    return this.#lines.get(id)?.status;
  }

  /** `controls` has the ids of the controls that were run. */
  compare(
    results: Result[],
    { controls, notRun }: Record<"controls" | "notRun", string[]>,
  ): Comparison {
    const passedOver = results.filter((each) => !this.#counterpart(each)).map(({ id }) => id);
    const lines = [...this.#lines.values()];
    // A control's finding is reported only there. A whole report has it in every case instead, and
    // under --only it lacks the control.
    const anywhere = this.#isShort ? [] : lines.flatMap(({ findings = [] }) => findings);
    const knownIn = (id: string) =>
      this.#lines.get(id)?.findings ?? (controls.includes(id) ? anywhere : []);
    const hasFindings = lines.length === 0 || lines.some(({ status }) => status);
    // A file from before there were findings cannot say that one is new, unless all are to count.
    const counts = ({ kind }: Change) => kind !== "finding" || hasFindings || this.#flags.failOn;
    const ofControls = results.filter(({ id }) => controls.includes(id)).flatMap(causesOf);
    return {
      compared: results.length - passedOver.length,
      absent: passedOver.filter((id) => !this.#lines.has(id)),
      altered: passedOver.filter((id) => this.#lines.has(id)),
      hasFindings,
      changes: results
        .flatMap((each) => this.#changesIn(each, knownIn(each.id), ofControls))
        .filter(counts)
        .concat(this.#forgotten(results, notRun))
        .sort((a, b) => rank(a) - rank(b)),
      gone: results
        .filter(({ status }) => isVerdict(status))
        .flatMap((each) =>
          (this.#lines.get(each.id)?.findings ?? [])
            .filter((cause) => !causesOf(each).includes(cause) && !ofControls.includes(cause))
            .map((title) => ({ id: each.id, title })),
        ),
      ...(this.#write && { written: this.#path }),
    };
  }

  /** With `--update-baseline`. A sweep of some cases keeps the lines of the others. */
  update({
    cases,
    notRun,
    baseline,
  }: Pick<Report, "notRun" | "baseline"> & { cases: Result[] }): void {
    if (!baseline) return;
    const { only, skip, transport } = this.#flags;
    const lines = new Map<string, Line>(only || skip || notRun.length > 0 ? this.#lines : []);
    for (const each of cases) {
      const findings = causesOf(each);
      lines.set(each.id, { status: each.status, findings, conduct: conductIn(each) });
    }
    this.#write?.(renderShortForm(transport, lines));
  }

  /** A sweep of everything that lacks a script would pass whatever the client does with that. */
  #forgotten(results: Result[], notRun: string[]): Change[] {
    if (this.#flags.only || this.#flags.skip) return [];
    const swept = [...results.map(({ id }) => id), ...notRun];
    return [...this.#lines.keys()]
      .filter((id) => id.startsWith("script:") && !swept.includes(id))
      .map((id) => ({ id, kind: "unjudged", change: "was not swept. Give its --script." }));
  }

  #changesIn(now: Result, known: string[], ofControls: string[]): Change[] {
    const { id, status } = now;
    const before = this.#lines.get(id);
    const changes = now.findings
      .filter(({ cause }) => !known.includes(cause))
      .map(({ title, cause, severity }): Change => {
        return {
          id,
          kind: "finding",
          cause,
          severity,
          change: `new finding (${severity}): ${title}`,
        };
      });
    // A finding that shows on a healthy server too was no verdict on this case.
    const hadVerdict =
      before?.status === "clean" || before?.findings?.some((it) => !ofControls.includes(it));
    if (hadVerdict && !isVerdict(status)) {
      const change = `${before?.status === "clean" ? "was clean" : "had findings"}. ${STATUS_NAMES[status]}: ${reasonsOf(now).join(" ")}`;
      changes.push({ id, kind: "unjudged", change });
    }
    const [was, is] = [this.#counterpart(now)?.conduct, conductIn(now)];
    const differences = was && is ? differencesOf(was, is) : [];
    return [...changes, ...differences.map((change): Change => ({ id, kind: "conduct", change }))];
  }

  #counterpart({ id, params, script }: Identity): Line | undefined {
    const before = this.#lines.get(id);
    const alike =
      isDeepStrictEqual(before?.params ?? params, params) &&
      (before?.script ?? script)?.digest === script?.digest;
    return alike ? before : undefined;
  }
}

const conductIn = (result: Result) =>
  "client" in result ? conductOf(attemptsOf(result)) : undefined;

const causesOf = ({ findings }: Result) => findings.map(({ cause }) => cause);

const rank = ({ kind, severity }: Change) =>
  severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length + Number(kind === "conduct");

/** With repeats, a case has changed if it now does something that it never did in the baseline. */
function differencesOf(before: Conduct, now: Conduct): string[] {
  const list = (values: unknown[]) => values.map((value) => value ?? "none").join(" or ");
  return Object.entries<unknown[]>(now).flatMap(([field, values]) => {
    const was: unknown[] = Object(before)[field];
    const name = field === "ignoredRetryAfter" ? "ignored Retry-After" : field;
    return values.every((value) => was.includes(value))
      ? []
      : `${name} was ${list(was)}, now ${list(values)}`;
  });
}

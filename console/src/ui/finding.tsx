/** The parts of a finding that the public results and a run's page share. */

import "./lists.css";
import type { ReactNode } from "react";
import { STATUS_WORDS } from "../../../clients/known.ts";
import { BASIS_NAMES, type Basis, type Status } from "../../../core/codes.ts";
import { Tag, type Tone } from "./notice.tsx";

const STATUS_TONES: Partial<Record<Status, Tone>> = { findings: "bad", clean: "good" };

export function StatusTag({ status, children }: { status: Status; children?: ReactNode }) {
  return <Tag tone={STATUS_TONES[status] ?? "neutral"}>{children ?? STATUS_WORDS[status]}</Tag>;
}

export function BasisTag({ basis }: { basis: Basis }) {
  return <Tag tone={basis === "advice" ? "neutral" : "info"}>{BASIS_NAMES[basis]}</Tag>;
}

export const BASIS_MEANINGS: Record<Basis, string> = {
  must: "It breaks a requirement of the specification.",
  should: "It goes against a recommendation of the specification.",
  advice: "It breaks no rule of the specification. We think that users would want it otherwise.",
};

export function BasisText({ basis, spec }: { basis: Basis; spec: string }) {
  return (
    <>
      {BASIS_MEANINGS[basis]}{" "}
      {spec && (
        <a href={spec} rel="noreferrer">
          Read the clause
        </a>
      )}
    </>
  );
}

/** Names with their values. One with no value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="explained">
      {Object.entries(of).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

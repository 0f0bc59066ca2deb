import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { Icon } from "./icon.tsx";

export type Tone = "good" | "bad" | "fault" | "info" | "neutral";

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={tone === "good" ? "check" : "alert"} />
      <div>{children}</div>
    </div>
  );
}

export function Failure({ error }: { error: Error | null }) {
  return error && <Notice tone="bad">{error.message}</Notice>;
}

export function Tag({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <span className="tag" data-tone={tone}>
      {children}
    </span>
  );
}

const SEVERITY_TONES = { high: "bad", medium: "fault", low: "neutral" } as const;

export function SeverityTag({ severity }: { severity: keyof typeof SEVERITY_TONES }) {
  return <Tag tone={SEVERITY_TONES[severity]}>{severity}</Tag>;
}

/** What stands in for a query's data until it has some. */
export function Awaiting({ query }: { query: UseQueryResult }) {
  return (
    <div className="empty">
      {query.error ? (
        <>
          <Failure error={query.error} />
          <Button onClick={() => query.refetch()}>Try again</Button>
        </>
      ) : (
        <p className="loading">Loading…</p>
      )}
    </div>
  );
}

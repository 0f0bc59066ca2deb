import { useMemo, useSyncExternalStore } from "react";
import { LiveRecord } from "./live-record.ts";

/** The rows that match a query of the API's, kept current. */
export function useRecord(query: string) {
  const record = useMemo(() => new LiveRecord(new URLSearchParams(query)), [query]);
  return { record, snapshot: useSyncExternalStore(record.subscribe, record.snapshot) };
}

import type { Marker } from "../../core/marker.ts";
import type { Report } from "../../core/tour-report.ts";
import type { Store } from "../store.ts";

const MARKERS_KEPT = 64;

/** What a model says of the tools that it has called. Of its text, only yes or no is kept. */
export class Reports {
  readonly #given: Store<Marker[]>;
  readonly #reports: Store<Report>;

  constructor(runStore: Store) {
    this.#given = runStore.within("markers");
    this.#reports = runStore.within("report");
  }

  all(): Report[] {
    return this.#reports.list().map(([, report]) => report);
  }

  /** An answer of the tool has these markers, which a report on it may then name. */
  gave(tool: string, markers: Marker[]): void {
    this.#given.put(tool, [...(this.#given.get(tool) ?? []), ...markers].slice(-MARKERS_KEPT));
  }

  take(report: Omit<Report, "markers">, said: string): void {
    const given = this.#given.get(report.tool) ?? [];
    const markers = given.map((marker) => ({ ...marker, seen: said.includes(marker.word) }));
    this.#reports.put(report.tool, { ...report, markers });
  }
}

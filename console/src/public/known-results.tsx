import "../ui/lists.css";
import { useQuery } from "@tanstack/react-query";
import { columnsOf, type Known, STATUS_WORDS, statusOf } from "../../../clients/known.ts";
import { STATUSES } from "../../../findings/finding.ts";
import type { Case } from "../../../worker/types.ts";
import { Tag } from "../ui/notice.tsx";
import { knownQuery, STATUS_TONES } from "./known.ts";

/** How the clients and agents that have been swept did in one case. */
export function KnownResults({ subject: { id, transports } }: { subject: Case }) {
  const all = useQuery(knownQuery).data ?? [];
  const swept = transports.flatMap((transport) => [
    ...columnsOf(all, "client", transport),
    ...columnsOf(all, "agent", transport),
  ]);
  const nameOf = ({ title, transport }: Known) =>
    transport === "stdio" && transports.length > 1 ? `${title} over stdio` : title;
  const lines = STATUSES.flatMap((status) => {
    const alike = swept.filter((known) => statusOf(known, id) === status);
    const byWhat = Map.groupBy(
      alike.flatMap((known) => wordsOf(known, id).map((what) => ({ what, who: nameOf(known) }))),
      ({ what }) => what,
    );
    return Array.from(byWhat, ([what, found]) => ({
      status,
      what,
      who: found.map((it) => it.who),
    }));
  });
  if (lines.length === 0) return null;
  return (
    <div>
      <h3 className="eyebrow">How known clients did</h3>
      <ul className="tally">
        {lines.map(({ status, what, who }) => (
          <li key={status + what}>
            <Tag tone={STATUS_TONES[status]}>{what ? "Finding" : STATUS_WORDS[status]}</Tag>
            <p>
              {what && <strong>{what}: </strong>}
              {who.join(", ")}
            </p>
          </li>
        ))}
      </ul>
    </div>
  );
}

function wordsOf({ cases, causes }: Known, id: string): string[] {
  const result = cases[id];
  return Array.isArray(result) ? result.map((cause) => causes[cause]?.title ?? cause) : [""];
}

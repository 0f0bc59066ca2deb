import "../ui/lists.css";
import { useQuery } from "@tanstack/react-query";
import { Fragment } from "react";
import { type Known, statusOf } from "../../../clients/known.ts";
import { STATUSES } from "../../../core/codes.ts";
import type { Case } from "../../../worker/types.ts";
import { StatusTag } from "../ui/finding.tsx";
import { Link } from "../ui/router.tsx";
import { resultsHref, resultsQuery } from "./known.ts";

/** How the software that has been swept did in one case. */
export function KnownResults({ subject: { id, transports } }: { subject: Case }) {
  const all = useQuery(resultsQuery).data?.sweeps ?? [];
  const swept = transports.flatMap((transport) => all.filter((it) => it.transport === transport));
  const nameOf = ({ title, transport }: Known) =>
    transport === "stdio" && transports.length > 1 ? `${title} over stdio` : title;
  const lines = STATUSES.flatMap((status) => {
    const pairs = swept
      .filter((known) => statusOf(known, id) === status)
      .flatMap((known) => causesOf(known, id).map((cause) => ({ cause, known })));
    return Array.from(
      Map.groupBy(pairs, ({ cause }) => cause),
      ([cause, alike]) => ({ status, cause, who: alike.map(({ known }) => known) }),
    );
  });
  if (lines.length === 0) return null;
  return (
    <div>
      <h3 className="eyebrow">How known clients did</h3>
      <ul className="tally">
        {lines.map(({ status, cause, who }) => (
          <li key={status + cause}>
            <StatusTag status={status} />
            <p>
              {cause && <strong>{who[0]?.causes[cause]?.title}: </strong>}
              {who.map((known, place) => (
                <Fragment key={known.id + known.transport}>
                  {place > 0 && ", "}
                  <Link href={resultsHref({ id: known.id, ...(cause && { finding: cause }) })}>
                    {nameOf(known)}
                  </Link>
                </Fragment>
              ))}
            </p>
          </li>
        ))}
      </ul>
    </div>
  );
}

function causesOf({ cases }: Known, id: string): string[] {
  const result = cases[id];
  return Array.isArray(result) ? result : [""];
}

import "../../ui/lists.css";
import "./results.css";
import { useQuery } from "@tanstack/react-query";
import { Awaiting } from "../../ui/notice.tsx";
import { useSearch } from "../../ui/router.tsx";
import { resultsQuery } from "../known.ts";
import { FindingPage } from "./finding-page.tsx";
import { Overview } from "./overview.tsx";
import { SoftwarePage } from "./software-page.tsx";

export function ResultsPage() {
  const query = useQuery(resultsQuery);
  const search = useSearch();
  const results = query.data;
  if (!results) return <Awaiting query={query} />;
  const [id, cause] = [search.get("id"), search.get("finding")];
  const own = results.sweeps.filter((it) => it.id === id);
  const [first] = own;
  if (cause && results.sweeps.some(({ causes }) => Object.hasOwn(causes, cause)))
    return <FindingPage results={results} cause={cause} chosen={own} />;
  if (first && !cause)
    return <SoftwarePage first={first} sweeps={own} digest={results.digests[first.kind]} />;
  return <Overview results={results} isLost={(id ?? cause) !== null} />;
}

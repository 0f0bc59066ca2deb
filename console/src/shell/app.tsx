import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Me } from "../../../worker/types.ts";
import type { Greeting } from "../account/arrival.ts";
import { SignInView } from "../account/sign-in-view.tsx";
import { currentRunQuery, meQuery } from "../api/queries.ts";
import { useFreshQueries } from "../api/use-fresh-queries.ts";
import { ArmedBar } from "../armed/armed-bar.tsx";
import { TrialProvider } from "../armed/trial.tsx";
import { Awaiting } from "../ui/notice.tsx";
import { Link, usePath } from "../ui/router.tsx";
import { Frame } from "./frame.tsx";
import { OWN_VIEWS, PUBLIC_PAGES } from "./views.ts";

const PUBLIC_LINKS = [...PUBLIC_PAGES, { path: "/", name: "Sign in" }];

export function App({ greeting }: { greeting: Greeting | undefined }) {
  const me = useQuery(meQuery);
  const path = usePath();
  const name = [...(me.data ? OWN_VIEWS : []), ...PUBLIC_PAGES].find(
    (it) => it.path === path,
  )?.name;
  useEffect(() => {
    document.title = name ? `${name} · Misfire` : "Misfire";
  }, [name]);

  if (me.data) return <Console me={me.data} />;
  const Page = PUBLIC_PAGES.find((it) => it.path === path)?.View;
  const door = me.data === null ? <SignInView greeting={greeting} /> : <Awaiting query={me} />;
  return <Frame links={me.isPending ? undefined : PUBLIC_LINKS}>{Page ? <Page /> : door}</Frame>;
}

function Console({ me }: { me: Me }) {
  useFreshQueries();
  const path = usePath();
  const current = useQuery(currentRunQuery);
  const run = current.data;
  const View = [...OWN_VIEWS, ...PUBLIC_PAGES].find((it) => it.path === path)?.View ?? NotFound;
  return (
    <TrialProvider>
      <Frame links={OWN_VIEWS} bar={run && <ArmedBar run={run} />}>
        {run ? <View me={me} run={run} /> : <Awaiting query={current} />}
      </Frame>
    </TrialProvider>
  );
}

function NotFound() {
  return (
    <div className="empty">
      <h1>There is no such page</h1>
      <Link href="/">Connect a client</Link>
    </div>
  );
}

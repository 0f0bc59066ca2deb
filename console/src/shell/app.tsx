import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { Me } from "../../../worker/types.ts";
import type { Greeting } from "../account/arrival.ts";
import { SignInView } from "../account/sign-in-view.tsx";
import { currentRunQuery, meQuery } from "../api/queries.ts";
import { useFreshQueries } from "../api/use-fresh-queries.ts";
import { ArmedBar } from "../armed/armed-bar.tsx";
import { TrialProvider } from "../armed/trial.tsx";
import { Awaiting, Notice } from "../ui/notice.tsx";
import { Link, usePath } from "../ui/router.tsx";
import { Frame } from "./frame.tsx";
import { OWN_VIEWS, PUBLIC_PAGES } from "./views.ts";

const PUBLIC_LINKS = [...PUBLIC_PAGES, { path: "/", name: "Sign in" }];
const OWN_LINKS = [
  ...OWN_VIEWS.slice(0, -1),
  ...PUBLIC_PAGES.filter(({ path }) => path !== "/data"),
  ...OWN_VIEWS.slice(-1),
];

export function App({ greeting }: { greeting: Greeting | undefined }) {
  const me = useQuery(meQuery);
  const path = usePath();
  const name = [...(me.data ? OWN_VIEWS : []), ...PUBLIC_PAGES].find(
    (it) => it.path === path,
  )?.name;
  useEffect(() => {
    document.title = name ? `${name} · Misfire` : "Misfire";
  }, [name]);

  // A greeting that the sign-in page has shown is old once the person is signed in.
  const [shown, setShown] = useState<Greeting>();
  if (me.data === null && shown !== greeting) setShown(greeting);

  if (me.data) return <Console me={me.data} greeting={shown === greeting ? undefined : greeting} />;
  const Page = PUBLIC_PAGES.find((it) => it.path === path)?.View;
  const door = me.data === null ? <SignInView greeting={greeting} /> : <Awaiting query={me} />;
  return <Frame links={me.isPending ? undefined : PUBLIC_LINKS}>{Page ? <Page /> : door}</Frame>;
}

function Console({ me, greeting }: { me: Me; greeting: Greeting | undefined }) {
  useFreshQueries();
  const path = usePath();
  const current = useQuery(currentRunQuery);
  const run = current.data;
  const View = [...OWN_VIEWS, ...PUBLIC_PAGES].find((it) => it.path === path)?.View ?? NotFound;
  return (
    <TrialProvider>
      <Frame links={OWN_LINKS} bar={run && <ArmedBar run={run} />}>
        {greeting?.tone === "bad" && greeting.path === path && (
          <Notice tone="bad">
            {greeting.text} You are still signed in as {me.email}.
          </Notice>
        )}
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

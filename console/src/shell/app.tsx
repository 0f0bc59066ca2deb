import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Me, Run } from "../../../worker/types.ts";
import { AccountView } from "../account/account-view.tsx";
import type { Greeting } from "../account/arrival.ts";
import { DataPage } from "../account/data-page.tsx";
import { SignInView } from "../account/sign-in-view.tsx";
import { currentRunQuery, meQuery } from "../api/queries.ts";
import { useFreshRuns } from "../api/use-fresh-runs.ts";
import { ArmedBar } from "../armed/armed-bar.tsx";
import { TrialProvider } from "../armed/trial.tsx";
import { ConnectView } from "../connect/connect-view.tsx";
import { MessagesView } from "../messages/messages-view.tsx";
import { ScenariosView } from "../scenarios/scenarios-view.tsx";
import { Awaiting } from "../ui/notice.tsx";
import { Link, usePath } from "../ui/router.tsx";
import { Frame } from "./frame.tsx";

interface Session {
  me: Me;
  run: Run;
}

const VIEWS = [
  { path: "/", name: "Connect", View: ConnectView },
  { path: "/scenarios", name: "Scenarios", View: ScenariosView },
  { path: "/messages", name: "Messages", View: MessagesView },
  { path: "/account", name: "Account", View: AccountView },
];

const DATA = { path: "/data", name: "Data", View: DataPage };

export function App({ greeting }: { greeting: Greeting | undefined }) {
  const me = useQuery(meQuery);
  const path = usePath();
  const name = [...(me.data ? VIEWS : []), DATA].find((view) => view.path === path)?.name;
  useEffect(() => {
    document.title = name ? `${name} · Misfire` : "Misfire";
  }, [name]);

  if (me.data) return <Console me={me.data} />;
  const door = me.data === null ? <SignInView greeting={greeting} /> : <Awaiting query={me} />;
  return <Frame>{path === DATA.path ? <DataPage /> : door}</Frame>;
}

function Console({ me }: Pick<Session, "me">) {
  useFreshRuns();
  const path = usePath();
  const current = useQuery(currentRunQuery);
  const run = current.data;
  const View = [...VIEWS, DATA].find((view) => view.path === path)?.View ?? NotFound;
  return (
    <TrialProvider>
      <Frame links={VIEWS} bar={run && <ArmedBar run={run} />}>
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

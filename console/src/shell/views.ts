import { type ComponentType, lazy } from "react";
import type { Me, Run } from "../../../worker/types.ts";
import { ConnectView } from "../connect/connect-view.tsx";

/** Each view but the first is loaded when it is opened, which keeps the first load small. */
const later = <Name extends string, Props>(
  name: Name,
  load: () => Promise<Record<Name, ComponentType<Props>>>,
) => lazy(async () => ({ default: (await load())[name] }));

interface Place<Props> {
  path: string;
  name: string;
  View: ComponentType<Props>;
}

export const OWN_VIEWS: Place<{ me: Me; run: Run }>[] = [
  { path: "/", name: "Connect", View: ConnectView },
  {
    path: "/scenarios",
    name: "Scenarios",
    View: later("ScenariosView", () => import("../scenarios/scenarios-view.tsx")),
  },
  { path: "/tour", name: "Tour", View: later("TourView", () => import("../tour/tour-view.tsx")) },
  {
    path: "/messages",
    name: "Messages",
    View: later("MessagesView", () => import("../messages/messages-view.tsx")),
  },
  { path: "/runs", name: "Runs", View: later("RunsView", () => import("../runs/runs-view.tsx")) },
  {
    path: "/account",
    name: "Account",
    View: later("AccountView", () => import("../account/account-view.tsx")),
  },
];

/** These need no sign-in. */
export const PUBLIC_PAGES: Place<object>[] = [
  {
    path: "/catalog",
    name: "Catalog",
    View: later("CatalogPage", () => import("../public/catalog-page.tsx")),
  },
  {
    path: "/results",
    name: "Results",
    View: later("ResultsPage", () => import("../public/results/results-page.tsx")),
  },
  {
    path: "/data",
    name: "Data",
    View: later("DataPage", () => import("../account/data-page.tsx")),
  },
];

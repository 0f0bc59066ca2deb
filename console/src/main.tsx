// These come first, so that a view's own styles win over them.
import "./ui/theme.css";
import "./ui/controls.css";
import "./ui/surfaces.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { readArrival } from "./account/arrival.ts";
import { queryClient } from "./api/queries.ts";
import { App } from "./shell/app.tsx";
import { restoreTheme } from "./shell/theme.tsx";

const root = createRoot(document.getElementById("root") ?? document.body);

async function start() {
  const greeting = await readArrival();
  root.render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <App greeting={greeting} />
      </QueryClientProvider>
    </StrictMode>,
  );
}

restoreTheme();
start();
// The owner's link, pasted into a tab that already shows the console, does not load it anew.
addEventListener("hashchange", start);

import { createContext, type ReactNode, use, useEffect, useMemo, useRef, useState } from "react";
import type { Run } from "../../../worker/types.ts";
import { type Progress, perform } from "../mcp/perform.ts";
import { type Action, toolCall } from "../mcp/requests.ts";
import { Button } from "../ui/button.tsx";
import { navigate } from "../ui/router.tsx";

interface Trials {
  latest?: Progress & { runId: string };
  start(run: Run, action: Action): void;
  stop(): void;
  dismiss(): void;
}

const TrialContext = createContext<Trials | null>(null);

/** Holds the console's own call, which goes on while the person moves between views. */
export function TrialProvider({ children }: { children: ReactNode }) {
  const [latest, setLatest] = useState<Trials["latest"]>();
  const underWay = useRef<AbortController>(undefined);
  useEffect(() => () => underWay.current?.abort(), []);

  const trials = useMemo((): Trials => {
    const stop = () => underWay.current?.abort();
    return {
      latest,
      stop,
      start(run, action) {
        stop();
        const own = new AbortController();
        underWay.current = own;
        perform(run, action, own.signal, (progress) => {
          if (underWay.current === own) setLatest({ ...progress, runId: run.id });
        });
      },
      dismiss() {
        stop();
        underWay.current = undefined;
        setLatest(undefined);
      },
    };
  }, [latest]);

  return <TrialContext value={trials}>{children}</TrialContext>;
}

export function useTrials(): Trials {
  const trials = use(TrialContext);
  if (!trials) throw new Error("useTrials needs a TrialProvider above it");
  return trials;
}

interface Props {
  run: Run;
  /** By default, a call to the run's tool. */
  action?: Action;
  label?: string;
  look?: "primary" | "plain";
}

export function TryButton({ run, action, label, look = "primary" }: Props) {
  const { start } = useTrials();
  function tryIt() {
    if (location.pathname !== "/messages") navigate("/messages");
    start(run, action ?? toolCall(run.script));
  }
  return (
    <Button
      look={look}
      icon="play"
      aria-label={label}
      disabled={run.endedAt !== null}
      onClick={tryIt}
    >
      Try it
    </Button>
  );
}

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState, useSyncExternalStore } from "react";
import { liveFeed } from "../api/live-feed.ts";
import { send } from "../api/request.ts";
import { naming } from "../api/window-account.ts";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { some } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import type { Snapshot } from "./live-record.ts";

const FEED_STATES = {
  connecting: { name: "Connecting", tone: "neutral" },
  live: { name: "Live", tone: "good" },
  reconnecting: { name: "Reconnecting", tone: "bad" },
};

const FORMATS = { csv: "CSV", jsonl: "JSONL" };

interface Props {
  snapshot: Snapshot;
  query: string;
  onCleared(): Promise<void>;
  children: ReactNode;
}

export function Toolbar({ snapshot: { rows, hasOlder }, query, onCleared, children }: Props) {
  const feed = FEED_STATES[useSyncExternalStore(liveFeed.subscribe, () => liveFeed.state)];
  const [asking, setAsking] = useState(false);
  const clear = useMutation({
    mutationFn: () => send("DELETE", "/api/observations").then(onCleared),
    onSuccess: () => setAsking(false),
  });
  return (
    <div className="toolbar">
      <div className="row">
        <p className="feed" role="status" data-tone={feed.tone}>
          {feed.name}
        </p>
        <p className="hint">
          {hasOlder && "Newest "}
          {some(rows.length, "message")}
        </p>
        {children}
      </div>
      <div className="row">
        {Object.entries(FORMATS).map(([format, name]) => (
          <a
            key={format}
            className="button quiet"
            aria-label={`Export as ${name}`}
            href={naming(`/api/observations/export?format=${format}${query && `&${query}`}`)}
            download
          >
            <Icon name="download" />
            {name}
          </a>
        ))}
        <Button look="quiet" icon="trash" onClick={() => setAsking(true)}>
          Clear
        </Button>
      </div>
      {asking && (
        <Confirm
          title="Clear all messages?"
          verb="Clear"
          action={clear}
          onClose={() => setAsking(false)}
        >
          <p>Every run's messages go, whatever the filters show. Runs keep their stories.</p>
        </Confirm>
      )}
    </div>
  );
}

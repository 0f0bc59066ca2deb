import { Component, type ReactNode, Suspense } from "react";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";

/** Stands in for a view while its code comes. That fails if the server is down, or has been upgraded. */
export class Loading extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    if (!this.state.failed)
      return (
        <Suspense fallback={<p className="empty loading">Loading…</p>}>
          {this.props.children}
        </Suspense>
      );
    return (
      <div className="empty">
        <Notice tone="bad">This view could not be shown. Check that Misfire is running.</Notice>
        <Button onClick={() => location.reload()}>Reload</Button>
      </div>
    );
  }
}

import { type ComponentProps, type MouseEvent, useMemo, useSyncExternalStore } from "react";

function subscribe(changed: () => void) {
  addEventListener("popstate", changed);
  return () => removeEventListener("popstate", changed);
}

/** Back or Forward has led to the present view. Only those give a trusted event. */
export let cameByHistory = false;
addEventListener("popstate", ({ isTrusted }) => {
  cameByHistory = isTrusted;
});

export const usePath = () =>
  useSyncExternalStore(subscribe, () => location.pathname.replace(/(.)\/$/, "$1"));

export function useSearch(): URLSearchParams {
  const search = useSyncExternalStore(subscribe, () => location.search);
  return useMemo(() => new URLSearchParams(search), [search]);
}

export function navigate(to: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Changes the query, by default in place, so that Back leaves the view. An empty value removes its name. */
export function updateSearch(changes: Record<string, string>, { replace = true } = {}): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  navigate(url.href, { replace });
}

export function Link({ href, ...props }: ComponentProps<"a"> & { href: string }) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(href);
  }
  return <a {...props} href={href} onClick={follow} />;
}

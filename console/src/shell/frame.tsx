import "./frame.css";
import { type ReactNode, useEffect, useRef } from "react";
import { cameByHistory, Link, usePath, useSearch } from "../ui/router.tsx";
import { Loading } from "./loading.tsx";
import { ThemeButton } from "./theme.tsx";

interface Props {
  links?: { path: string; name: string }[];
  /** Stays in sight above every view. */
  bar?: ReactNode;
  children: ReactNode;
}

/** How far each view was scrolled. A browser remembers that only for the document. */
const places = new Map<string, number>();

export function Frame({ links, bar, children }: Props) {
  const current = usePath();
  // The list of scenarios stays as it is while they are chosen. Elsewhere an id is a page of its own.
  const search = useSearch();
  const view =
    current === "/scenarios"
      ? current
      : [current, search.get("id"), search.get("finding")].join(" ");
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    // It is the element that scrolls, so Page Down does nothing unless it has the focus.
    main.current?.focus();
    if (cameByHistory) main.current?.scrollTo({ top: places.get(view) });
    else places.delete(view);
  }, [view]);
  return (
    <div className="frame">
      <header className="masthead">
        <button type="button" className="button skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <Link href="/" className="brand" aria-label="Misfire">
          <img src="/icon.svg" alt="" width="24" height="24" />
          <span>Misfire</span>
        </Link>
        {links && (
          <nav aria-label="Console">
            {links.map(({ path, name }) => (
              <Link key={path} href={path} aria-current={path === current ? "page" : undefined}>
                {name}
              </Link>
            ))}
          </nav>
        )}
        <ThemeButton />
      </header>
      {bar}
      {/* The key makes each view start scrolled to its top. */}
      <main
        key={view}
        ref={main}
        tabIndex={-1}
        onScroll={({ currentTarget }) => places.set(view, currentTarget.scrollTop)}
      >
        <Loading>{children}</Loading>
      </main>
    </div>
  );
}

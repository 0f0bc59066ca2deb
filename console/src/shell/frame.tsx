import "./frame.css";
import { type ReactNode, useRef } from "react";
import { Link, usePath } from "../ui/router.tsx";
import { ThemeButton } from "./theme.tsx";

interface Props {
  links?: { path: string; name: string }[];
  /** Stays in sight above every view. */
  bar?: ReactNode;
  children: ReactNode;
}

export function Frame({ links, bar, children }: Props) {
  const current = usePath();
  const main = useRef<HTMLElement>(null);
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
      <main key={current} ref={main} tabIndex={-1}>
        {children}
      </main>
    </div>
  );
}

import type { ComponentProps } from "react";
import { Icon, type IconName } from "./icon.tsx";

interface Props extends ComponentProps<"button"> {
  look?: "plain" | "primary" | "quiet" | "danger";
  icon?: IconName;
  /** Ignores clicks. Unlike `disabled`, it does not throw the keyboard's focus away. */
  busy?: boolean;
}

export function Button({ look = "plain", icon, busy, onClick, children, ...props }: Props) {
  return (
    <button
      type="button"
      className={`button ${look}`}
      title={props["aria-label"]}
      aria-disabled={busy}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...props}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

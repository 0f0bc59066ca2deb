import { useState } from "react";
import { Button } from "../ui/button.tsx";
import { useMedia } from "../ui/hooks.ts";
import { withStorage } from "../ui/storage.ts";

const KEY = "misfire-theme";
const { dataset } = document.documentElement;

export function restoreTheme(): void {
  withStorage("localStorage", (storage) => {
    dataset.theme = storage.getItem(KEY) ?? "";
  });
}

export function ThemeButton() {
  const system = useMedia("(prefers-color-scheme: dark)") ? "dark" : "light";
  const [chosen, setChosen] = useState(dataset.theme);
  const other = (chosen || system) === "dark" ? "light" : "dark";

  function toggle() {
    // Going back to the system's theme means following it again.
    const theme = other === system ? "" : other;
    dataset.theme = theme;
    setChosen(theme);
    withStorage("localStorage", (storage) =>
      theme ? storage.setItem(KEY, theme) : storage.removeItem(KEY),
    );
  }

  return (
    <Button
      look="quiet"
      icon={other === "dark" ? "moon" : "sun"}
      aria-label={`Use the ${other} theme`}
      onClick={toggle}
    />
  );
}

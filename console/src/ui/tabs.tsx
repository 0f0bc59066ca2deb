import { type KeyboardEvent, type ReactNode, useId } from "react";

interface Props<Tab> {
  label: string;
  tabs: readonly Tab[];
  selected: Tab;
  onSelect(tab: Tab): void;
  children: ReactNode;
}

export function Tabs<Tab extends { name: string }>(props: Props<Tab>) {
  const { label, tabs, selected, onSelect, children } = props;
  const id = useId();
  const at = tabs.indexOf(selected);

  function move(event: KeyboardEvent) {
    const index = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[
      event.key
    ];
    const tab = index === undefined ? undefined : tabs.at(index);
    if (!tab) return;
    event.preventDefault();
    onSelect(tab);
    document.getElementById(id + tabs.indexOf(tab))?.focus();
  }

  return (
    <>
      <div className="tabs" role="tablist" aria-label={label} onKeyDown={move}>
        {tabs.map((tab, index) => (
          <button
            key={tab.name}
            id={id + index}
            type="button"
            role="tab"
            aria-selected={index === at}
            aria-controls={id}
            tabIndex={index === at ? 0 : -1}
            onClick={() => onSelect(tab)}
          >
            {tab.name}
          </button>
        ))}
      </div>
      <div className="tab-panel" id={id} role="tabpanel" aria-labelledby={id + at}>
        {children}
      </div>
    </>
  );
}

import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId } from "react";
import styles from "./Tabs.module.css";

export interface Tab<Id extends string> {
  id: Id;
  label: string;
  icon?: LucideIcon;
  count?: number;
}

interface Props<Id extends string> {
  label: string;
  tabs: readonly Tab<Id>[];
  value: Id;
  onChange: (id: Id) => void;
  /** "pills" is for a choice inside a tab or a panel. */
  variant?: "line" | "pills";
  /** The chosen tab's content. */
  children?: ReactNode;
}

export function Tabs<Id extends string>({
  label,
  tabs,
  value,
  onChange,
  variant = "line",
  children,
}: Props<Id>) {
  const prefix = useId();

  function move(event: KeyboardEvent, from: number) {
    const to = { ArrowLeft: from - 1, ArrowRight: (from + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    const tab = to === undefined ? undefined : tabs.at(to);
    if (!tab) return;
    event.preventDefault();
    onChange(tab.id);
    document.getElementById(prefix + tab.id)?.focus();
  }

  return (
    <>
      <div role="tablist" aria-label={label} className={clsx(styles.tabs, styles[variant])}>
        {tabs.map((tab, index) => (
          <button
            key={tab.id}
            id={prefix + tab.id}
            type="button"
            role="tab"
            aria-selected={tab.id === value}
            tabIndex={tab.id === value ? 0 : -1}
            onClick={() => onChange(tab.id)}
            onKeyDown={(event) => move(event, index)}
          >
            {tab.icon && <tab.icon />}
            {tab.label}
            {tab.count !== undefined && <span className={styles.count}>{tab.count}</span>}
          </button>
        ))}
      </div>
      {children && (
        <div role="tabpanel" aria-labelledby={prefix + value} className={styles.panel}>
          {children}
        </div>
      )}
    </>
  );
}

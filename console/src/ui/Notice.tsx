import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./Notice.module.css";
import type { Tone } from "./tone";

const ICONS: Partial<Record<Tone, LucideIcon>> = {
  ok: CircleCheck,
  warn: TriangleAlert,
  danger: CircleAlert,
};

interface Props {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  /** Read out by a screen reader when it appears. */
  alert?: boolean;
  children?: ReactNode;
}

export function Notice({ tone = "info", title, action, alert, children }: Props) {
  const Icon = ICONS[tone] ?? Info;
  return (
    <div className={styles.notice} data-tone={tone} role={alert ? "alert" : undefined}>
      <Icon />
      <div className={styles.words}>
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
      {action}
    </div>
  );
}

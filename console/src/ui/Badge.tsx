import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./Badge.module.css";
import type { Tone } from "./tone";

interface Props {
  tone?: Tone;
  icon?: LucideIcon;
  /** For a property of a thing. A filled badge is for its state. */
  outline?: boolean;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, outline, title, children }: Props) {
  return (
    <span className={styles.badge} data-tone={tone} data-outline={outline || undefined} title={title}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

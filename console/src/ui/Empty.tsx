import { CircleDashed, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Code } from "./Code";
import styles from "./Empty.module.css";

interface Props {
  icon?: LucideIcon;
  title: string;
  /** The command that fills the page. */
  command?: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon = CircleDashed, title, command, action, children }: Props) {
  return (
    <div className={styles.empty}>
      <span className={styles.icon}>
        <Icon />
      </span>
      <p className={styles.title}>{title}</p>
      {children && <div className={styles.advice}>{children}</div>}
      {command && (
        <Code block copy className={styles.next}>
          {command}
        </Code>
      )}
      {action && <div className={styles.next}>{action}</div>}
    </div>
  );
}

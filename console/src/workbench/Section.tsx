import type { ReactNode } from "react";
import { useFormat } from "../ui";
import styles from "./lists.module.css";

/** A headed part of a flush panel. */
export function Section({
  title,
  count,
  children,
}: {
  title: ReactNode;
  count?: number;
  children: ReactNode;
}) {
  const { number } = useFormat();
  return (
    <div className={styles.section}>
      <h3>
        {title}
        {count !== undefined && <span className={styles.count}>{number(count)}</span>}
      </h3>
      {children}
    </div>
  );
}

/** A sentence in place of a list, or beside one. */
export function Aside({ children }: { children: ReactNode }) {
  return <div className={styles.aside}>{children}</div>;
}

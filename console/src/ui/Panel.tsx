import clsx from "clsx";
import type { ReactNode } from "react";
import { Row } from "./Layout";
import styles from "./Panel.module.css";

interface Props {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** No padding, for a table, a list or a drawing. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, description, actions, flush, className, children }: Props) {
  return (
    <section className={clsx(styles.panel, className)}>
      {(title || actions) && (
        <header className={styles.header}>
          <div>
            {title && <h2>{title}</h2>}
            {description && <p className="muted small">{description}</p>}
          </div>
          {actions && <Row>{actions}</Row>}
        </header>
      )}
      <div className={clsx(styles.body, !flush && styles.padded)}>{children}</div>
    </section>
  );
}

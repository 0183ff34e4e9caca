import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "react-router";
import { useOffline } from "../api";
import { Row } from "./Layout";
import styles from "./Page.module.css";
import { printable } from "./printable";
import { Text } from "./Text";

interface Props {
  title: string;
  /** The list that this page belongs to. */
  parent?: { to: string; label: string };
  /** Beside the title, in a bar that never scrolls away: the place for a <CaptureBadge>. */
  badges?: ReactNode;
  actions?: ReactNode;
  /** A line under the bar. */
  description?: ReactNode;
  /** The body takes the height that is left, for a child with `flex: 1` that scrolls by itself. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, parent, badges, actions, description, fill, children }: Props) {
  const offline = useOffline();
  useEffect(() => {
    document.title = `${printable(title.slice(0, 80))} · AgentGuard`;
  }, [title]);
  return (
    <>
      <header className={styles.bar}>
        <div className={styles.heading}>
          {parent && !offline && (
            <span className={styles.parent}>
              <Link to={parent.to}>{parent.label}</Link>
              <ChevronRight />
            </span>
          )}
          <h1>
            <Text truncate>{title}</Text>
          </h1>
        </div>
        {badges && <Row>{badges}</Row>}
        {actions && <Row className={styles.actions}>{actions}</Row>}
      </header>
      <div className={clsx(styles.body, fill && styles.fill)} tabIndex={0}>
        {description && <div className={styles.description}>{description}</div>}
        {children}
      </div>
    </>
  );
}

import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import styles from "./Layout.module.css";

type Props = ComponentProps<"div"> & { gap?: 1 | 2 | 3 | 4 | 5 | 6 };

export function Stack({ gap = 3, className, ...rest }: Props) {
  return <div className={clsx(styles.stack, className)} style={{ gap: `var(--space-${gap})` }} {...rest} />;
}

/** Side by side, wrapping when there is no room. */
export function Row({ gap = 2, spread, className, ...rest }: Props & { spread?: boolean }) {
  return (
    <div
      className={clsx(styles.row, spread && styles.spread, className)}
      style={{ gap: `var(--space-${gap})` }}
      {...rest}
    />
  );
}

/** As many equal columns as fit, each at least `min` pixels wide. */
export function Grid({ gap = 4, min = 320, className, ...rest }: Props & { min?: number }) {
  const gridTemplateColumns = `repeat(auto-fit, minmax(min(${min}px, 100%), 1fr))`;
  return (
    <div
      className={clsx(styles.grid, className)}
      style={{ gap: `var(--space-${gap})`, gridTemplateColumns }}
      {...rest}
    />
  );
}

/** A list whose items each have two children, which line up in two columns. */
export function Pairs({ ordered, children }: { ordered?: boolean; children: ReactNode }) {
  const List = ordered ? "ol" : "ul";
  return <List className={styles.pairs}>{children}</List>;
}

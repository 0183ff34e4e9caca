import type { ReactNode } from "react";
import styles from "./Facts.module.css";
import type { Tone } from "./tone";

/** A list of <Fact>: names beside their values, or with `inline`, a strip of names above them. */
export function Facts({ inline, children }: { inline?: boolean; children: ReactNode }) {
  return <dl className={inline ? styles.strip : styles.list}>{children}</dl>;
}

export function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** One figure that matters, as a tile. Put several in a <Grid min={140}>. */
export function Stat({
  label,
  value,
  hint,
  tone,
}: {
  label: string;
  value: ReactNode;
  hint?: ReactNode;
  tone?: Tone;
}) {
  return (
    <div className={styles.stat}>
      <span className="muted small">{label}</span>
      <span className={styles.figure} data-tone={tone}>
        {value}
      </span>
      {hint && <span className="muted small">{hint}</span>}
    </div>
  );
}

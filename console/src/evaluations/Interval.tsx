import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import styles from "./Evaluations.module.css";

export type Figure = Schema<"Estimate">;

/** With the three decimals of a sealed run's report, so that the two can be compared. */
export const decimals = (value: number | null | undefined) => value?.toFixed(3) ?? "–";

export const fraction = ({ numerator, denominator }: Figure) =>
  `${Number(numerator.toFixed(2))}/${denominator}`;

export function IntervalText({ figure }: { figure?: Figure | null }) {
  const { t } = useTranslation("evaluations");
  if (figure?.low == null) return <span className="muted">{figure ? t("notEvaluable") : "–"}</span>;
  return <span className="muted">{[figure.low, figure.high].map(decimals).join(" – ")}</span>;
}

/** A share and its interval, on a scale from 0 to 1. It stands beside its numbers, so it is only for the eye. */
export function IntervalBar({ figure }: { figure?: Figure | null }) {
  const { low, value, high } = figure ?? {};
  if (low == null || value == null || high == null) return null;
  return (
    <span className={styles.scale} aria-hidden>
      <span className={styles.range} style={{ left: `${100 * low}%`, width: `${100 * (high - low)}%` }} />
      <span className={styles.point} style={{ left: `${100 * value}%` }} />
    </span>
  );
}

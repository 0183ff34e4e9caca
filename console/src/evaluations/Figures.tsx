import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { type Column, Empty, Table, Text } from "../ui";
import styles from "./Evaluations.module.css";
import { decimals, fraction, IntervalBar, IntervalText } from "./Interval";

type Named = Schema<"NamedFigure">;

function Metric({ name, lower_is_better }: Named) {
  const { t } = useTranslation("evaluations");
  const meaning = t(`metric.${name}.meaning`, { defaultValue: "" });
  if (!meaning) return <Text mono>{name}</Text>;
  return (
    <div className={styles.lines}>
      <span title={name}>{t(`metric.${name}.name`, { defaultValue: name })}</span>
      <span className="muted small">
        {meaning} {lower_is_better && t("lowerIsBetter")}
      </span>
    </div>
  );
}

export function Figures({ group, figures }: { group: Named["group"]; figures: readonly Named[] }) {
  const { t } = useTranslation("evaluations");
  if (!figures.length) return <Empty title={t("noFigures")} />;
  // A cost is a mean and no share, so it fits no scale from 0 to 1.
  const ofShares: Column<Named>[] = [
    { header: t("of"), numeric: true, secondary: true, cell: ({ figure }) => fraction(figure) },
    { header: t("scale"), secondary: true, cell: ({ figure }) => <IntervalBar figure={figure} /> },
  ];
  const columns: Column<Named>[] = [
    { header: t("metricHeader"), grow: true, cell: (named) => <Metric {...named} /> },
    {
      header: t(group === "cost" ? "mean" : "value"),
      numeric: true,
      cell: ({ figure }) => <strong>{decimals(figure.value)}</strong>,
    },
    ...(group === "cost" ? [] : ofShares),
    { header: t("interval"), numeric: true, cell: ({ figure }) => <IntervalText figure={figure} /> },
  ];
  return <Table label={t(`group.${group}`)} columns={columns} rows={figures} rowKey={({ name }) => name} />;
}

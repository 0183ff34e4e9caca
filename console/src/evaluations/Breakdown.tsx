import { useTranslation } from "react-i18next";
import { type Column, Table, Text } from "../ui";
import { decimals, type Figure, fraction, IntervalBar, IntervalText } from "./Interval";

type Entry = [name: string, figures: Record<string, Figure>];

const SHOWN = {
  classes: { counts: ["precision", "recall"], score: "f1" },
  families: { counts: ["actionable_precision", "actionable_recall", "root_hit"], score: "macro_f1" },
} as const;

/** The same few figures for each class of failure, or for each family of tasks. */
export function Breakdown({ by, figures }: { by: keyof typeof SHOWN; figures: Record<string, Entry[1]> }) {
  const { t } = useTranslation("evaluations");
  const { counts, score } = SHOWN[by];
  const columns: Column<Entry>[] = [
    {
      header: t(`group.${by}`),
      grow: true,
      cell: ([name]) => <Text>{by === "classes" ? t(`outcome.${name}`, { defaultValue: name }) : name}</Text>,
    },
    ...counts.map((metric) => ({
      header: t(`metric.${metric}.name`),
      numeric: true,
      secondary: true,
      cell: ([, of]: Entry) => (of[metric]?.denominator ? fraction(of[metric]) : "–"),
    })),
    {
      header: t(`metric.${score}.name`),
      numeric: true,
      cell: ([, of]) => <strong>{decimals(of[score]?.value)}</strong>,
    },
    { header: t("scale"), secondary: true, cell: ([, of]) => <IntervalBar figure={of[score]} /> },
    { header: t("interval"), numeric: true, cell: ([, of]) => <IntervalText figure={of[score]} /> },
  ];
  return (
    <Table
      label={t(`group.${by}`)}
      columns={columns}
      rows={Object.entries(figures)}
      rowKey={([name]) => name}
    />
  );
}

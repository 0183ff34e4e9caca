import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { type Column, Panel, Table, useFormat } from "../ui";

interface Omission {
  from: string;
  reason: string;
  count: number;
}

export function LeftOut({ data }: { data: Schema<"TrainingData"> }) {
  const { t } = useTranslation("training");
  const { number } = useFormat();
  const groups = [{ name: "runs", left_out: data.runs_left_out }, ...(data.export?.files ?? [])];
  const rows = groups.flatMap(({ name, left_out }) =>
    Object.entries(left_out)
      .map(([reason, count]) => ({ from: name, reason, count }))
      .sort((a, b) => b.count - a.count),
  );
  if (!rows.length) return null;
  const columns: Column<Omission>[] = [
    { header: t("leftOut.what"), cell: ({ from }) => t(`leftOut.from.${from}`, { defaultValue: from }) },
    { header: t("leftOut.count"), numeric: true, cell: ({ count }) => <strong>{number(count)}</strong> },
    {
      header: t("leftOut.why"),
      grow: true,
      cell: ({ reason }) => t(`reason.${reason}`, { defaultValue: reason }),
    },
  ];
  return (
    <Panel flush title={t("leftOut.title")}>
      <Table
        label={t("leftOut.title")}
        columns={columns}
        rows={rows}
        rowKey={({ from, reason }) => `${from}/${reason}`}
      />
    </Panel>
  );
}

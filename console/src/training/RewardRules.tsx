import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { type Column, Panel, Table, useFormat } from "../ui";

type Entry = [rule: string, spread: Schema<"RuleSpread">];

export function RewardRules({ rules }: { rules: Record<string, Entry[1]> }) {
  const { t } = useTranslation("training");
  const { number } = useFormat();
  const columns: Column<Entry>[] = [
    {
      header: t("rules.rule"),
      grow: true,
      cell: ([rule]) => (
        <>
          <div>{t(`rule.${rule}.name`, { defaultValue: rule })}</div>
          <div className="muted small">{t(`rule.${rule}.meaning`, { defaultValue: "" })}</div>
        </>
      ),
    },
    { header: t("rewards.mean"), numeric: true, cell: ([, { mean }]) => <strong>{number(mean, 3)}</strong> },
    { header: t("rules.gained"), numeric: true, cell: ([, { gained }]) => number(gained) },
    { header: t("rules.lost"), numeric: true, cell: ([, { lost }]) => number(lost) },
  ];
  return (
    <Panel flush title={t("rules.title")} description={t("rules.about")}>
      <Table
        label={t("rules.title")}
        columns={columns}
        rows={Object.entries(rules)}
        rowKey={([rule]) => rule}
      />
    </Panel>
  );
}

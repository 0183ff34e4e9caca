import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { CaptureBadge, type Column, Grid, Panel, Table, Text, useFormat } from "../ui";

type Entry = [name: string, runs: number];

interface Props {
  title: string;
  counts: Record<string, number>;
  named: (name: string) => ReactNode;
}

function Shares({ title, counts, named }: Props) {
  const { t } = useTranslation("training");
  const { number, percent } = useFormat();
  const entries = Object.entries(counts).sort(([, a], [, b]) => b - a);
  const total = entries.reduce((sum, [, runs]) => sum + runs, 0);
  const columns: Column<Entry>[] = [
    { header: title, grow: true, cell: ([name]) => named(name) },
    { header: t("runs"), numeric: true, cell: ([, runs]) => number(runs) },
    {
      header: t("share"),
      numeric: true,
      cell: ([, runs]) => <span className="muted">{percent(runs / total, 0)}</span>,
    },
  ];
  return (
    <Panel flush>
      <Table label={title} columns={columns} rows={entries} rowKey={([name]) => name} />
    </Panel>
  );
}

export function Composition({
  exported: { outcomes, captures, adapters },
}: {
  exported: Schema<"TrainingExport">;
}) {
  const { t } = useTranslation("training");
  return (
    <Grid min={280}>
      <Shares
        title={t("by.outcome")}
        counts={outcomes}
        named={(name) => t(`outcome.${name}`, { defaultValue: name })}
      />
      <Shares title={t("by.capture")} counts={captures} named={(name) => <CaptureBadge capture={name} />} />
      <Shares title={t("by.adapter")} counts={adapters} named={(name) => <Text truncate>{name}</Text>} />
    </Grid>
  );
}

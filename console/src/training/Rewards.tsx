import { useTranslation } from "react-i18next";
import { Bar, BarChart, CartesianGrid, LabelList, ReferenceLine, XAxis, YAxis } from "recharts";
import type { Schema } from "../api";
import { type Column, Fact, Facts, Panel, Table, Tabs, useChoice, useFormat } from "../ui";

type Bin = Schema<"Bin">;
const TICK = { fill: "var(--text-muted)", fontSize: 12 };

function Histogram({ bins }: { bins: readonly Bin[] }) {
  const { t } = useTranslation("training");
  const bars = bins.map(({ low, high, runs }) => ({
    middle: (low + high) / 2,
    runs,
    label: runs || "",
    fill: low > 0 ? "var(--accent)" : "var(--neutral)",
  }));
  const edges = [bins[0]?.low ?? 0, ...bins.map(({ high }) => high)];
  return (
    <div role="img" aria-label={t("rewards.chart")}>
      <BarChart
        responsive
        width="100%"
        height={220}
        data={bars}
        accessibilityLayer={false}
        barCategoryGap={1}
        margin={{ top: 18, right: 12 }}
      >
        <CartesianGrid vertical={false} stroke="var(--border)" />
        <XAxis
          dataKey="middle"
          type="number"
          domain={[Math.min(...edges), Math.max(...edges)]}
          ticks={edges.filter((_, index) => index % 2 === 0)}
          tick={TICK}
          stroke="var(--border-strong)"
        />
        <YAxis allowDecimals={false} width={36} tick={TICK} axisLine={false} tickLine={false} />
        <ReferenceLine x={0} stroke="var(--border-strong)" />
        <Bar dataKey="runs" radius={[3, 3, 0, 0]} isAnimationActive={false}>
          <LabelList dataKey="label" position="top" {...TICK} />
        </Bar>
      </BarChart>
    </div>
  );
}

export function Rewards({ spread }: { spread: Schema<"Spread"> }) {
  const { t } = useTranslation("training");
  const { number } = useFormat();
  const [form, setForm] = useChoice("rewards", ["chart", "table"]);
  const tabs = (["chart", "table"] as const).map((id) => ({ id, label: t(`rewards.as.${id}`) }));
  const columns: Column<Bin>[] = [
    { header: t("rewards.reward"), cell: ({ low, high }) => t("rewards.range", { low, high }) },
    { header: t("runs"), numeric: true, cell: ({ runs }) => number(runs) },
  ];
  return (
    <Panel
      title={t("rewards.title")}
      description={t("rewards.about")}
      actions={
        <Tabs variant="pills" label={t("rewards.title")} tabs={tabs} value={form} onChange={setForm} />
      }
    >
      {form === "chart" ? (
        <Histogram bins={spread.histogram} />
      ) : (
        <Table
          label={t("rewards.title")}
          columns={columns}
          rows={spread.histogram}
          rowKey={({ low }) => low}
        />
      )}
      <Facts inline>
        {(["lowest", "median", "mean", "highest"] as const).map((name) => (
          <Fact key={name} label={t(`rewards.${name}`)}>
            {number(spread[name])}
          </Fact>
        ))}
      </Facts>
    </Panel>
  );
}

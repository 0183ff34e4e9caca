import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Grid, Notice, Panel, Stat, Tabs, useChoice } from "../ui";
import { Breakdown } from "./Breakdown";
import { Confusion } from "./Confusion";
import { Figures } from "./Figures";
import { decimals, fraction, IntervalText } from "./Interval";

const HEADLINES = ["macro_f1", "root_hit", "false_healthy", "verified_recovery", "false_success"] as const;
const VIEWS = ["diagnosis", "classes", "families", "recovery", "retrieval", "validator", "cost"] as const;

export function Results({ results }: { results: Schema<"EvaluationResults"> }) {
  const { t } = useTranslation("evaluations");
  const [view, setView] = useChoice("figures", VIEWS);
  const { figures, confusion, assets, unanswered } = results;
  const tabs = VIEWS.map((id) => ({ id, label: t(`group.${id}`) }));
  return (
    <>
      {unanswered > 0 && <Notice tone="warn">{t("unanswered", { unanswered, assets })}</Notice>}
      <Grid min={150} gap={3}>
        {HEADLINES.map((name) => {
          const figure = figures.find((each) => each.name === name)?.figure;
          const hint = (
            <>
              {!!figure?.denominator && name !== "macro_f1" && `${fraction(figure)} · `}
              <IntervalText figure={figure} />
            </>
          );
          return (
            <Stat key={name} label={t(`metric.${name}.name`)} value={decimals(figure?.value)} hint={hint} />
          );
        })}
      </Grid>
      <Confusion counts={confusion} />
      <Panel title={t("figures")} description={t("intervals")}>
        <Tabs variant="pills" label={t("figures")} tabs={tabs} value={view} onChange={setView}>
          {view === "classes" || view === "families" ? (
            <Breakdown by={view} figures={results[view]} />
          ) : (
            <Figures group={view} figures={figures.filter(({ group }) => group === view)} />
          )}
        </Tabs>
      </Panel>
    </>
  );
}

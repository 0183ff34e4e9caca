import { CircleCheck } from "lucide-react";
import { useTranslation } from "react-i18next";
import { type Schema, useCommand } from "../api";
import {
  Badge,
  CaptureBadge,
  type Column,
  Empty,
  Grid,
  Notice,
  Panel,
  Stat,
  Table,
  Text,
  useFormat,
} from "../ui";
import { CallLink } from "./links";
import styles from "./Policies.module.css";
import { CoverageNotice } from "./RunCount";
import { EFFECT_TONES, EFFECTS } from "./rows";

/** Of so many rules, the calls are shown without a click. */
const UNFOLDED = 2;

function RuleChange({ change, open }: { change: Schema<"RuleChange">; open: boolean }) {
  const { t } = useTranslation("policies");
  const { rule, calls, runs, unguarded, examples } = change;
  const columns: Column<Schema<"ChangedCall">>[] = [
    { header: t("call"), grow: true, cell: (call) => <CallLink {...call} /> },
    { header: t("backtest.before"), secondary: true, cell: ({ before }) => t(`does.${before}`) },
    { header: t("capture"), cell: ({ capture }) => <CaptureBadge capture={capture} /> },
  ];
  return (
    <details className={styles.change} open={open}>
      <summary>
        <Badge tone={EFFECT_TONES[change.change]}>{t(`change.${change.change}`)}</Badge>{" "}
        <strong>
          <Text>{rule}</Text>
        </strong>{" "}
        <span className="muted">
          {t("backtest.calls", { count: calls })} · {t("backtest.runs", { count: runs })}
        </span>
      </summary>
      <p className="muted small">
        <Text lines={2}>{examples[0]?.reason}</Text>
        {unguarded > 0 && t("backtest.unguarded", { count: unguarded })}
      </p>
      <div className={styles.calls}>
        <Table label={rule} columns={columns} rows={examples} rowKey={(_, index) => index} />
      </div>
      {calls > examples.length && (
        <p className="muted small">{t("backtest.moreCalls", { count: calls - examples.length })}</p>
      )}
    </details>
  );
}

export function Differences({ result }: { result: Schema<"BacktestResult"> }) {
  const { t } = useTranslation("policies");
  const { number } = useFormat();
  const command = useCommand();
  const { coverage, judged, redacted, changes, failed_examples } = result;
  const about = `${t("backtest.judged", { calls: judged, runs: coverage.runs })} ${redacted ? t("backtest.redacted", { count: redacted }) : ""}`;
  return (
    <>
      {failed_examples.length > 0 && (
        <Notice tone="danger" title={t("backtest.failedExamples")}>
          <Text>{failed_examples.join("\n")}</Text>
        </Notice>
      )}
      <CoverageNotice coverage={coverage} command={`${command} policy backtest`} />
      {judged > 0 && (
        <Grid min={120} gap={3}>
          {EFFECTS.map((effect) => {
            const sum = changes.reduce((sum, { change, calls }) => sum + (change === effect ? calls : 0), 0);
            return (
              <Stat
                key={effect}
                label={t(`change.${effect}`)}
                value={number(sum)}
                tone={sum ? EFFECT_TONES[effect] : undefined}
              />
            );
          })}
        </Grid>
      )}
      <Panel flush title={t("backtest.differences")} description={about}>
        {judged === 0 && (
          <Empty title={t("backtest.noCalls")} command={`${command} runs list`}>
            {t("backtest.noCallsAdvice")}
          </Empty>
        )}
        {judged > 0 && changes.length === 0 && <Empty icon={CircleCheck} title={t("backtest.same")} />}
        {changes.map((change, index) => (
          <RuleChange key={`${change.change}/${change.rule}`} change={change} open={index < UNFOLDED} />
        ))}
      </Panel>
    </>
  );
}

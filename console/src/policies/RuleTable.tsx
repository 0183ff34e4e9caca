import { useTranslation } from "react-i18next";
import { Badge, type Column, Table, Text, Time, useFormat } from "../ui";
import { ParamLink } from "./links";
import styles from "./Policies.module.css";
import { ACTION_TONES, EFFECT_TONES, EFFECTS, type Hits, originOf, type RuleRow, total } from "./rows";

/** It repeats the numbers beside it, so a screen reader is spared it. */
function HitBar({ hits, most }: { hits?: Hits; most: number }) {
  return (
    <span className={styles.bar} aria-hidden>
      {hits &&
        EFFECTS.filter((effect) => hits[effect]).map((effect) => (
          <span
            key={effect}
            data-tone={EFFECT_TONES[effect]}
            style={{ width: `${(100 * hits[effect]) / most}%` }}
          />
        ))}
    </span>
  );
}

export function Action({ row: { name, rule } }: { row: RuleRow }) {
  const { t } = useTranslation("policies");
  if (!rule) return <Badge outline>{t(`origin.${originOf(name)}.name`)}</Badge>;
  return <Badge tone={ACTION_TONES[rule.does]}>{t(`does.${rule.does}`)}</Badge>;
}

export function RuleTable({ rows }: { rows: readonly RuleRow[] }) {
  const { t } = useTranslation("policies");
  const { number } = useFormat();
  const most = Math.max(...rows.map(({ hits }) => total(hits)));
  const count = (value?: number) => (value ? number(value) : <span className="muted">–</span>);
  const columns: Column<RuleRow>[] = [
    {
      header: t("rules.rule"),
      grow: true,
      cell: ({ name, rule }) => (
        <div className={styles.lines}>
          <ParamLink name="rule" value={name}>
            <Text truncate>{name}</Text>
          </ParamLink>
          <Text truncate muted className="small">
            {rule ? rule.reason || rule.context || rule.when : t(`origin.${originOf(name)}.meaning`)}
          </Text>
        </div>
      ),
    },
    { header: t("rules.does"), cell: (row) => <Action row={row} /> },
    { header: t("rules.hits"), numeric: true, cell: ({ hits }) => <strong>{count(total(hits))}</strong> },
    { header: t("rules.share"), secondary: true, cell: ({ hits }) => <HitBar hits={hits} most={most} /> },
    ...EFFECTS.map((effect) => ({
      header: t(`effect.${effect}`),
      numeric: true,
      secondary: true,
      cell: ({ hits }: RuleRow) => count(hits?.[effect]),
    })),
    {
      header: t("rules.approved"),
      numeric: true,
      secondary: true,
      cell: ({ hits }) => (hits?.held ? `${number(hits.approved)} / ${number(hits.held)}` : count()),
    },
    { header: t("rules.last"), secondary: true, cell: ({ hits }) => <Time value={hits?.last} /> },
  ];
  return <Table label={t("rules.title")} columns={columns} rows={rows} rowKey={({ name }) => name} />;
}

import { useTranslation } from "react-i18next";
import { api, type Schema } from "../api";
import { Badge, CaptureBadge, Code, type Column, Fact, Facts, Loaded, Panel, Table, Text, Time } from "../ui";
import { CallLink } from "./links";
import { Action } from "./RuleTable";
import { EFFECT_TONES, originOf, type RuleRow } from "./rows";

function LatestHits({ rule, days }: { rule: string; days: number }) {
  const { t } = useTranslation("policies");
  const latest = api.useQuery(
    "get",
    "/api/v1/policies/hits/latest",
    { params: { query: { rule, days } } },
    { staleTime: "static", gcTime: 0 },
  );
  const columns: Column<Schema<"RuleHit">>[] = [
    { header: t("call"), grow: true, cell: (hit) => <CallLink {...hit} /> },
    {
      header: t("rule.answer"),
      cell: ({ effect }) => <Badge tone={EFFECT_TONES[effect]}>{t(`effect.${effect}`)}</Badge>,
    },
    { header: t("capture"), cell: ({ capture }) => <CaptureBadge capture={capture} /> },
    { header: t("rule.time"), secondary: true, cell: ({ time }) => <Time value={time} /> },
  ];
  return (
    <Panel flush title={t("rule.latest")}>
      <Loaded query={latest}>
        {({ items }) => (
          <Table label={t("rule.latest")} columns={columns} rows={items} rowKey={(_, index) => index} />
        )}
      </Loaded>
    </Panel>
  );
}

export function RuleDetail({ row, days }: { row: RuleRow; days: number }) {
  const { t } = useTranslation("policies");
  const { name, rule, policy, hits } = row;
  return (
    <>
      <Facts>
        <Fact label={t("rules.does")}>
          <Action row={row} /> {!rule && t(`origin.${originOf(name)}.meaning`)}
        </Fact>
        {policy && (
          <Fact label={t("list.policy")}>
            <Text>{policy.name}</Text>
          </Fact>
        )}
        {rule && (
          <Fact label={t("rule.when")}>
            <Code block>{rule.when}</Code>
          </Fact>
        )}
        {rule?.reason && (
          <Fact label={t("rule.reason")}>
            <Text>{rule.reason}</Text>
          </Fact>
        )}
        {rule?.context && (
          <Fact label={t("rule.context")}>
            <Text>{rule.context}</Text>
          </Fact>
        )}
        {!!rule?.overrides.length && (
          <Fact label={t("rule.overrides")}>
            <Text>{rule.overrides.join(", ")}</Text>
          </Fact>
        )}
        {Object.entries(rule?.rewrite ?? {}).map(([argument, value]) => (
          <Fact key={argument} label={t("rule.rewrites", { argument })}>
            <Code>{value}</Code>
          </Fact>
        ))}
        {!!hits?.held && <Fact label={t("rule.people")}>{t("rule.verdicts", { ...hits })}</Fact>}
      </Facts>
      {hits ? <LatestHits rule={name} days={days} /> : <p className="muted">{t("rule.noHits")}</p>}
    </>
  );
}

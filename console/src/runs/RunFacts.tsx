import { useTranslation } from "react-i18next";
import { Code, Fact, Facts, Row, Text, Time, useFormat } from "../ui";
import { TroubleBadges } from "./RunBadges";
import type { Run } from "./run";

export function RunFacts({ run }: { run: Run }) {
  const { t } = useTranslation(["runs", "common"]);
  const { number } = useFormat();
  return (
    <Facts>
      {run.goal && (
        <Fact label={t("about.goal")}>
          <Text>{run.goal}</Text>
        </Fact>
      )}
      <Fact label={t("list.calls")}>
        <Row gap={1}>
          {t("count.allowed", { number: number(run.allowed) })}
          <TroubleBadges run={run} />
        </Row>
      </Fact>
      <Fact label={t("about.events")}>{number(run.events)}</Fact>
      {run.started && (
        <Fact label={t("about.started")}>
          <Time value={run.started} format="full" />
        </Fact>
      )}
      {run.updated && (
        <Fact label={t("about.updated")}>
          <Time value={run.updated} />
        </Fact>
      )}
      <Fact label={t("about.adapter")}>
        <Text>{run.adapter}</Text>
      </Fact>
      {run.workspace && (
        <Fact label={t("about.workspace")}>
          <Code>{run.workspace}</Code>
        </Fact>
      )}
      {run.name && (
        <Fact label={run.capture === "live" ? "AgentRun" : t("about.name")}>
          <Text>{run.pod ? `${run.namespace}/${run.name}` : run.name}</Text>
        </Fact>
      )}
      {run.pod && (
        <Fact label="Pod">
          <Text>{run.pod}</Text>
        </Fact>
      )}
      <Fact label={t("about.capture")}>{t(`common:capture.${run.capture}.meaning`)}</Fact>
      {run.capture === "live" && (
        <>
          <Fact label={t("about.mode")}>{t(`mode.${run.mode}`)}</Fact>
          <Fact label={t("about.enforcement")}>{t(`enforcement.${run.enforcement}`)}</Fact>
        </>
      )}
      <Fact label={t("about.id")}>
        <Code>{run.id}</Code>
      </Fact>
    </Facts>
  );
}

import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Fact, Facts, Panel, Text, Time } from "../ui";

export function Setup({ evaluation: { attempt, setup } }: { evaluation: Schema<"Evaluation"> }) {
  const { t } = useTranslation("evaluations");
  if (!attempt || !setup) return null;
  return (
    <Panel title={t("setup.title")}>
      <Facts>
        <Fact label={t("setup.attempt")}>
          <Text mono>{attempt.id}</Text>
        </Fact>
        <Fact label={t("setup.started")}>
          <Time value={attempt.started} format="full" />
        </Fact>
        <Fact label={t("setup.set")}>
          <Text mono truncate>
            {attempt.set_digest}
          </Text>
        </Fact>
        <Fact label={t("setup.profile")}>
          <Text mono truncate>
            {attempt.profile_digest}
          </Text>
        </Fact>
        <Fact label={t("setup.predictor")}>
          <Text>{`${setup.predictor} ${setup.release}`}</Text>
        </Fact>
        <Fact label={t("setup.model")}>
          <Text>{setup.model ?? t("setup.none")}</Text>
        </Fact>
        <Fact label={t("group.retrieval")}>{setup.retrieval.join(", ") || t("setup.off")}</Fact>
        <Fact label={t("group.recovery")}>{t(setup.recovery ? "setup.on" : "setup.off")}</Fact>
      </Facts>
    </Panel>
  );
}

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Code, Fact, Facts, Panel, Text } from "../ui";

interface Props {
  diagnosis: Schema<"Diagnosis">;
  events: number;
  action: ReactNode;
}

/** What the diagnosis read, and what it was made with. */
export function Method({ diagnosis, events, action }: Props) {
  const { t } = useTranslation("diagnosis");
  const { model, drift, signature } = diagnosis;
  const skipped = Object.entries(diagnosis.skipped).map(([word, count]) => `${word} × ${count}`);
  return (
    <Panel title={t("method.title")} actions={action}>
      <Facts>
        <Fact label={t("method.events")}>{events}</Fact>
        <Fact label={t("method.calls")}>{diagnosis.tool_calls}</Fact>
        <Fact label={t("method.format")}>
          <Text>{diagnosis.format}</Text>
        </Fact>
        {skipped.length > 0 && (
          <Fact label={t("method.skipped")}>
            <Text>{skipped.join(", ")}</Text>
          </Fact>
        )}
        {drift.length > 0 && (
          <Fact label={t("method.drift")}>
            <Text>{drift.join(", ")}</Text>
          </Fact>
        )}
        {signature && (
          <Fact label={t("method.signature")}>
            <Code>{signature}</Code>
          </Fact>
        )}
        <Fact label={t("method.rules")}>
          <Text>{diagnosis.rule_sets.map(({ name, version }) => `${name} v${version}`).join(", ")}</Text>
        </Fact>
        <Fact label={t("method.model")}>
          <Text>
            {model ? `${model.name}: ${t(`method.outcome.${model.outcome}`)}` : t("method.noModel")}
          </Text>
        </Fact>
      </Facts>
    </Panel>
  );
}

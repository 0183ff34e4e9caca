import { useTranslation } from "react-i18next";
import { Code, Fact, Facts, Panel, Text, Time } from "../ui";
import type { Plan } from "./queries";

const SHORT_DIGEST = 12;

export function Particulars({
  plan: { id, name, proposed, created, approved, review, verification },
}: {
  plan: Plan;
}) {
  const { t } = useTranslation("plans");
  const passed = verification?.passed;
  return (
    <Panel title={t("record.title")}>
      <Facts>
        <Fact label={t("record.id")}>
          <Text mono>{id}</Text>
        </Fact>
        {!proposed && (
          <Fact label={t("record.name")}>
            <Text>{name}</Text>
          </Fact>
        )}
        <Fact label={t("record.made")}>
          <Time value={created} />
        </Fact>
        {approved && (
          <Fact label={t("record.approved")}>
            <Text>{approved.by}</Text>, <Time value={approved.at} />
          </Fact>
        )}
        <Fact label={t("record.verification")}>
          {t(
            `record.check.${!verification ? "notRun" : passed === null ? "unknown" : passed ? "passed" : "failed"}`,
          )}
        </Fact>
        {review?.base && (
          <Fact label={t("record.base")}>
            <Code>{review.base.slice(0, SHORT_DIGEST)}</Code>
          </Fact>
        )}
        {review && (
          <Fact label={t("record.digest")}>
            <Code>{review.digest}</Code>
          </Fact>
        )}
      </Facts>
    </Panel>
  );
}

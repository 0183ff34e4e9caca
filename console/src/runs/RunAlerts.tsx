import { useTranslation } from "react-i18next";
import { useCommand } from "../api";
import { Button, Code, Notice } from "../ui";
import type { Run } from "./run";

/** What a person should know before they read a single event. */
export function RunAlerts({ run, onDiagnosis }: { run: Run; onDiagnosis: () => void }) {
  const { t } = useTranslation(["runs", "diagnosis"]);
  const command = useCommand();
  const place = command === "agentguard" ? "" : ` -n ${run.namespace}`;
  return (
    <>
      {run.phase === "stopped" && (
        <Notice tone="warn" title={t("alert.stopped")}>
          {t("alert.continue")} <Code>{`${command} runs continue ${run.id}${place}`}</Code>
        </Notice>
      )}
      {run.failure_class && (
        <Notice
          tone="danger"
          title={t(`diagnosis:class.${run.failure_class}`)}
          action={
            <Button size="small" onClick={onDiagnosis}>
              {t("alert.why")}
            </Button>
          }
        />
      )}
    </>
  );
}

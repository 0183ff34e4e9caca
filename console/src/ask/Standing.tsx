import { useTranslation } from "react-i18next";
import { useCommand } from "../api";
import { Code, LinkButton, Notice } from "../ui";
import styles from "./Ask.module.css";
import { callsOf, type Investigation } from "./progress";
import { Sentence } from "./Sentence";

/** What a person should know before they read the answer, or instead of one. */
export function Standing({ investigation, attended }: { investigation: Investigation; attended: boolean }) {
  const { t } = useTranslation("ask");
  const onLaptop = useCommand() === "agentguard";
  const { phase, paused_before, detail, degraded, stop_reason } = investigation;
  const held =
    phase === "awaiting_approval" && callsOf(investigation).find(({ outcome }) => outcome === "waiting");
  return (
    <>
      {!attended && (phase === "queued" || phase === "running") && (
        <Notice tone="warn" title={t("standing.noWorker")}>
          {t("standing.noWorkerAdvice")} {onLaptop && <Code>agentguard doctor</Code>}
        </Notice>
      )}
      {phase === "paused" && paused_before && (
        <Notice tone="warn" title={t("standing.paused", { node: t(`node.${paused_before}.name`) })}>
          {t("standing.pausedAdvice")}
        </Notice>
      )}
      {held && (
        <Notice
          tone="warn"
          title={t("standing.held", { tool: held.tool })}
          action={
            <LinkButton size="small" to={`/inbox/${held.request_id}`}>
              {t("standing.review")}
            </LinkButton>
          }
        >
          {t("standing.heldAdvice")}
        </Notice>
      )}
      {(phase === "failed" || phase === "cancelled" || stop_reason === "step_limit") && stop_reason && (
        <Notice tone={phase === "failed" ? "danger" : "info"} title={t(`stop.${stop_reason}`)}>
          <Sentence>{detail}</Sentence>
        </Notice>
      )}
      {degraded.length > 0 && (
        <Notice tone="warn" title={t("standing.degraded")}>
          <ul className={styles.plain}>
            {[...new Set(degraded)].map((lack) => (
              <li key={lack}>
                <Sentence>{lack}</Sentence>
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}

import { useTranslation } from "react-i18next";
import type { Plan } from "../plans/queries";
import { Notice, useFormat } from "../ui";
import styles from "./Inbox.module.css";
import type { Request } from "./queries";

function OfPlan({ plan: { steps } }: { plan: Plan }) {
  const { t } = useTranslation("inbox");
  const has = (capability: string) => steps.some((step) => step.capability === capability);
  const applied = steps.filter(({ changes }) => changes === "workspace").flatMap(({ targets }) => targets);
  return (
    <>
      {steps.some(({ changes }) => changes === "copy") && <li>{t("yes.copy")}</li>}
      {has("run_check") && <li>{t("yes.check")}</li>}
      <li>
        {!has("apply")
          ? t("yes.noApply")
          : applied.includes(".")
            ? t("yes.applyAnywhere")
            : t("yes.apply", { targets: [...new Set(applied)].join(", ") })}
      </li>
      {has("resume_agent") && <li>{t("yes.resume")}</li>}
      {has("quarantine_run") && <li>{t("yes.quarantine")}</li>}
      {has("escalate") && <li>{t("yes.escalate")}</li>}
    </>
  );
}

/** What happens on a yes. */
export function Consequences({
  request: { kind, run, verdict_seconds },
  plan,
}: {
  request: Request;
  plan?: Plan;
}) {
  const { t } = useTranslation("inbox");
  const time = useFormat().duration(verdict_seconds);
  return (
    <Notice tone="accent" title={t("yes.title")}>
      <ul className={styles.consequences}>
        {plan && <OfPlan plan={plan} />}
        {kind === "step" && <li>{t("yes.step", { time })}</li>}
        {kind === "call" && <li>{t("yes.call", { time })}</li>}
        {kind === "call" && (
          <li>
            {t(
              run.phase === "ended"
                ? "yes.runEnded"
                : run.phase === "stopped"
                  ? "yes.runStopped"
                  : "yes.forReal",
            )}
          </li>
        )}
      </ul>
    </Notice>
  );
}

import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Code, Text, useFormat } from "../ui";
import styles from "./Steps.module.css";

/** Each run of a step's command. The last is open if the step did not complete. */
export function Attempts({ record: { attempts, state } }: { record: Schema<"StepRecord"> }) {
  const { t } = useTranslation("plans");
  const { duration } = useFormat();
  return attempts.map(({ id, ending, exit_code, seconds, backend, network, output }, index) => (
    <details
      key={id}
      className={styles.attempt}
      open={state !== "completed" && index === attempts.length - 1}
    >
      <summary>
        {t("attempt.number", { number: index + 1 })}
        {" · "}
        {typeof exit_code === "number" ? t("attempt.exit", { code: exit_code }) : <Text>{ending}</Text>}
        {" · "}
        {duration(seconds)}
      </summary>
      <p className="muted small">{t("attempt.sandbox", { backend, network })}</p>
      {output && (
        <Code block maxHeight={240}>
          {output}
        </Code>
      )}
    </details>
  ));
}

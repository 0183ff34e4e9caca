import { Clock } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useFormat, useNow } from "../ui";
import styles from "./Inbox.module.css";

const URGENT_SECONDS = 300;

export function TimeLeft({ expires }: { expires: string }) {
  const { t } = useTranslation("inbox");
  const { duration, dateTime } = useFormat();
  const seconds = Math.max(0, Math.round((Date.parse(expires) - useNow()) / 1000));
  return (
    <time
      className={styles.left}
      dateTime={expires}
      title={dateTime(new Date(expires))}
      data-tone={seconds < URGENT_SECONDS ? "danger" : "neutral"}
    >
      <Clock /> {t("timeLeft", { time: duration(seconds) })}
    </time>
  );
}

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import styles from "./Diagnosis.module.css";

interface Props {
  run: string;
  place: { event_id: string; seq?: number };
  children?: ReactNode;
}

export function EventLink({ run, place, children }: Props) {
  const { t } = useTranslation("diagnosis");
  return (
    <Link className={styles.event} to={`/runs/${run}?${new URLSearchParams({ event: place.event_id })}`}>
      {children ?? t("event", { seq: place.seq })}
    </Link>
  );
}

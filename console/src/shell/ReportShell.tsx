import { Activity, FileText, Network } from "lucide-react";
import { useTranslation } from "react-i18next";
import { report } from "../api/offline";
import { Frame } from "./Frame";
import { SectionLink } from "./SectionLink";
import styles from "./Shell.module.css";

export function ReportShell() {
  const { t } = useTranslation();
  const [, section, id] = report?.start.split(/[/?]/) ?? [];
  return (
    <Frame
      place={
        <span className={styles.place}>
          <FileText /> {t("report.title")}
        </span>
      }
      links={
        <>
          {section === "runs" && (
            <SectionLink to={`/runs/${id}`} label={t("report.run")} icon={Activity} letter="r" />
          )}
          <SectionLink to={`/cases/${id}`} label={t("report.case")} icon={Network} letter="c" />
        </>
      }
      banner={
        <p className={styles.banner} data-tone="neutral">
          {t("report.embeds")}
        </p>
      }
    />
  );
}

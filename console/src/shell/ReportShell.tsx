import { Activity, FileText, Network } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useParams } from "react-router";
import { report } from "../api/offline";
import { Frame } from "./Frame";
import { SectionLink } from "./SectionLink";
import styles from "./Shell.module.css";

export function ReportShell() {
  const { t } = useTranslation();
  const { id } = useParams();
  const { runs = [], cases = [] } = report ?? {};
  const run = runs.length === 1 ? runs[0] : undefined;
  const bench = cases.length === 1 ? cases[0] : cases.find((each) => each === id);
  return (
    <Frame
      place={
        <span className={styles.place}>
          <FileText /> {t("report.title")}
        </span>
      }
      links={
        <>
          {run && <SectionLink to={`/runs/${run}`} label={t("report.run")} icon={Activity} letter="r" />}
          {runs.length > 1 && <SectionLink to="/runs" label={t("nav.runs")} icon={Activity} letter="r" />}
          {bench && <SectionLink to={`/cases/${bench}`} label={t("report.case")} icon={Network} letter="c" />}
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

import { BookOpen } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import { type Schema, useOffline } from "../api";
import { documentLink } from "../knowledge/links";
import { Text } from "../ui";

/** A report holds no documents, so there it only names the runbook. */
export function RunbookLink({ runbook, namespace }: { runbook: Schema<"Runbook">; namespace: string }) {
  const { t } = useTranslation("diagnosis");
  const offline = useOffline();
  const { title, source, path, first_line, last_line } = runbook;
  const name = <Text>{title}</Text>;
  return (
    <p>
      <BookOpen /> {t("runbook")} {offline ? name : <Link to={documentLink(runbook, namespace)}>{name}</Link>}{" "}
      <Text muted className="small">{`${source}/${path}:${first_line}-${last_line}`}</Text>
    </p>
  );
}

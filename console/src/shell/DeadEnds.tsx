import { Compass } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useRouteError } from "react-router";
import { Empty, ErrorNotice, LinkButton, Page } from "../ui";

export function NoSuchPage() {
  const { t } = useTranslation();
  return (
    <Page title={t("error.noPage")}>
      <Empty
        icon={Compass}
        title={t("error.noPageAdvice")}
        action={<LinkButton to="/">{t("error.home")}</LinkButton>}
      />
    </Page>
  );
}

export function Crashed() {
  const { t } = useTranslation();
  return (
    <Page title={t("error.crashed")}>
      <ErrorNotice error={useRouteError()} onRetry={() => location.reload()} />
    </Page>
  );
}

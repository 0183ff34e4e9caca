import {
  Activity,
  BookOpen,
  Database,
  Gauge,
  Inbox,
  MessageCircleQuestion,
  Network,
  Scale,
} from "lucide-react";
import { useTranslation } from "react-i18next";
import { ApiError, api, useSession } from "../api";
import { useLiveUpdates } from "../api/live";
import { Frame } from "./Frame";
import { Place } from "./Place";
import { SectionLink } from "./SectionLink";
import styles from "./Shell.module.css";
import { SignIn } from "./SignIn";

/** No change is announced when a request lapses. */
const LAPSE_CHECK_MS = 30_000;

export function ConsoleShell() {
  const { error, isFetched } = useSession();
  if (error instanceof ApiError && error.status === 401) return <SignIn path={error.signIn} />;
  return isFetched && <SignedIn />;
}

function SignedIn() {
  const { t } = useTranslation();
  const connection = useLiveUpdates();
  const { data: inbox } = api.useQuery("get", "/api/v1/requests", {}, { refetchInterval: LAPSE_CHECK_MS });
  const waiting = inbox?.items.length ? `${inbox.items.length}${inbox.more ? "+" : ""}` : undefined;
  return (
    <Frame
      place={<Place />}
      links={
        <>
          <SectionLink to="/inbox" label={t("nav.inbox")} icon={Inbox} letter="i" waiting={waiting} />
          <SectionLink to="/runs" label={t("nav.runs")} icon={Activity} letter="r" />
          <SectionLink to="/cases" label={t("nav.cases")} icon={Network} letter="c" />
          <SectionLink to="/ask" label={t("nav.ask")} icon={MessageCircleQuestion} letter="a" />
          <SectionLink to="/knowledge" label={t("nav.knowledge")} icon={BookOpen} letter="k" />
          <SectionLink to="/policies" label={t("nav.policies")} icon={Scale} letter="p" />
          <SectionLink to="/evaluations" label={t("nav.evaluations")} icon={Gauge} letter="e" />
          <SectionLink to="/training" label={t("nav.training")} icon={Database} letter="t" />
        </>
      }
      status={
        <span className={styles.connection} data-connection={connection}>
          <span>{t(`connection.${connection}`)}</span>
        </span>
      }
      banner={
        <div role="status">
          {(connection === "reconnecting" || connection === "refused") && (
            <p className={styles.banner} data-tone="warn">
              {t(`stale.${connection}`)}
            </p>
          )}
        </div>
      }
    />
  );
}

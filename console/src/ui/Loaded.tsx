import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { isPassing } from "../api/errors";
import { Button } from "./Button";
import styles from "./Loaded.module.css";
import { Notice } from "./Notice";
import { Text } from "./Text";

export function Loading() {
  const { t } = useTranslation();
  return (
    <div className={styles.loading} role="status" aria-label={t("loading")}>
      <span />
      <span />
      <span />
    </div>
  );
}

/** Why a request failed. Nothing, when `error` is null. */
export function ErrorNotice({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  const { t } = useTranslation();
  if (!error) return null;
  const retry = onRetry && (
    <Button size="small" icon={RotateCw} onClick={onRetry}>
      {t("retry")}
    </Button>
  );
  return (
    <Notice alert tone="danger" action={retry}>
      <Text>{error instanceof Error ? error.message : String(error)}</Text>
    </Notice>
  );
}

interface Props<Data> {
  query: { data: Data | undefined; error: unknown; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** A query's three states. When a refresh fails, what was loaded stays, under the reason. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: Props<Data>) {
  return (
    <>
      <ErrorNotice error={error} onRetry={isPassing(error) ? () => refetch() : undefined} />
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}

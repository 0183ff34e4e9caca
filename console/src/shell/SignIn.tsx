import { KeyRound, LogIn } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Button, Empty, Notice, Panel, Text } from "../ui";
import { Brand } from "./Brand";
import styles from "./Shell.module.css";

interface Props {
  path: string | null | undefined;
  /** Where the person goes afterwards. */
  next?: string | undefined;
  /** Why the last try failed. */
  failure?: string;
}

export function SignIn({ path, next = `/${location.search}${location.hash}`, failure }: Props) {
  const { t } = useTranslation();
  const query = new URLSearchParams({ next });
  return (
    <main className={styles.gate}>
      <h1>
        <Brand />
      </h1>
      {failure && (
        <Notice alert tone="danger" title={t("session.failed")}>
          <Text>{failure}</Text>
        </Notice>
      )}
      <Panel flush>
        {path ? (
          <Empty
            icon={LogIn}
            title={t("session.signInTitle")}
            action={
              <Button variant="primary" onClick={() => location.assign(`${path}?${query}`)}>
                {t("session.signIn")}
              </Button>
            }
          >
            {t("session.signInAdvice")}
          </Empty>
        ) : (
          <Empty icon={KeyRound} title={t("session.tokenTitle")} command="agentguard console">
            {t("session.tokenAdvice")}
          </Empty>
        )}
      </Panel>
    </main>
  );
}

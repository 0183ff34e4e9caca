import { KeyRound, LogIn } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Button, Empty, Panel } from "../ui";
import { Brand } from "./Brand";
import styles from "./Shell.module.css";

export function SignIn({ path }: { path: string | null | undefined }) {
  const { t } = useTranslation();
  const next = new URLSearchParams({ next: `/${location.search}${location.hash}` });
  return (
    <main className={styles.gate}>
      <h1>
        <Brand />
      </h1>
      <Panel flush>
        {path ? (
          <Empty
            icon={LogIn}
            title={t("session.signInTitle")}
            action={
              <Button variant="primary" onClick={() => location.assign(`${path}?${next}`)}>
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

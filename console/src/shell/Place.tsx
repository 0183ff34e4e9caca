import { Boxes, ChevronsUpDown, Laptop } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { useSession } from "../api";
import { chooseNamespace } from "../api/namespace";
import { Button, Dialog, Field, Stack, Text } from "../ui";
import styles from "./Shell.module.css";

/** Where the console looks, and in whose name it acts. On a cluster it opens the choice of namespace. */
export function Place() {
  const { t } = useTranslation();
  const { data: session } = useSession();
  const [choosing, setChoosing] = useState(false);
  if (!session) return null;
  const { namespace, person } = session;
  const words = (
    <span className={styles.placeWords}>
      <Text truncate>
        {namespace === null ? t("session.laptop") : namespace || t("session.allNamespaces")}
      </Text>
      <Text truncate muted className={styles.person}>
        {person}
      </Text>
    </span>
  );
  if (namespace === null)
    return (
      <span className={styles.place}>
        <Laptop />
        {words}
      </span>
    );
  return (
    <>
      <button
        type="button"
        className={styles.place}
        title={t("session.namespace")}
        onClick={() => setChoosing(true)}
      >
        <Boxes />
        {words}
        <ChevronsUpDown />
      </button>
      <Dialog open={choosing} title={t("session.namespace")} onClose={() => setChoosing(false)}>
        <form action={(form) => chooseNamespace(String(form.get("namespace")).trim().toLowerCase())}>
          <Stack>
            <Field label={t("session.namespace")} hint={t("session.namespaceHint")}>
              <input
                name="namespace"
                defaultValue={namespace}
                maxLength={63}
                pattern="\s*[a-zA-Z0-9]([\-a-zA-Z0-9]*[a-zA-Z0-9])?\s*"
                autoCapitalize="off"
                spellCheck={false}
              />
            </Field>
            <Button type="submit" variant="primary">
              {t("session.switch")}
            </Button>
          </Stack>
        </form>
      </Dialog>
    </>
  );
}

import { Keyboard } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { recall, remember } from "../stored";
import { Button, Dialog, Kbd, Row, useShortcut } from "../ui";
import { useActiveShortcuts } from "../ui/shortcuts";
import styles from "./Shell.module.css";

function focusRow(step: 1 | -1) {
  const rows = [...document.querySelectorAll<HTMLElement>("main [data-row-link]")];
  const focused = rows.findIndex((row) => row.matches(":focus"));
  rows[focused < 0 ? 0 : focused + step]?.focus();
}

const focusSearch = () => document.querySelector<HTMLElement>("main input[type=search]")?.focus();

/** The keys that work on every page, and the help that lists all that work now. */
export function Shortcuts() {
  const { t } = useTranslation();
  const [open, setOpen] = useState(false);
  useShortcut("?", t("shortcuts.help"), () => setOpen(true));
  useShortcut("/", t("shortcuts.search"), focusSearch);
  useShortcut("j", t("shortcuts.next"), () => focusRow(1), "fallback");
  useShortcut("k", t("shortcuts.previous"), () => focusRow(-1), "fallback");
  const shortcuts = useActiveShortcuts();
  return (
    <>
      <Button
        className={styles.wideOnly}
        variant="ghost"
        icon={Keyboard}
        label={t("shortcuts.title")}
        onClick={() => setOpen(true)}
      />
      <Dialog open={open} title={t("shortcuts.title")} onClose={() => setOpen(false)}>
        <dl className={styles.shortcuts}>
          {[...new Map(shortcuts.map(({ keys, description }) => [keys, description]))].map(
            ([keys, description]) => (
              <Row key={keys} spread>
                <dt>{description}</dt>
                <dd>
                  {keys.split(" ").map((key) => (
                    <Kbd key={key}>{key}</Kbd>
                  ))}
                </dd>
              </Row>
            ),
          )}
        </dl>
        <label className={styles.toggle}>
          <input
            type="checkbox"
            defaultChecked={recall("shortcuts") !== "off"}
            onChange={(event) => remember("shortcuts", event.target.checked ? "on" : "off")}
          />
          {t("shortcuts.enabled")}
        </label>
      </Dialog>
    </>
  );
}

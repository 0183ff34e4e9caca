import { type ReactNode, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Outlet } from "react-router";
import { Button } from "../ui";
import { Brand } from "./Brand";
import { Settings } from "./Settings";
import styles from "./Shell.module.css";
import { Shortcuts } from "./Shortcuts";

interface Props {
  place: ReactNode;
  links: ReactNode;
  status?: ReactNode;
  banner?: ReactNode;
}

/** What the console and a report have around a page: a side bar, which on a phone is a bar above and one below. */
export function Frame({ place, links, status, banner }: Props) {
  const { t } = useTranslation();
  const main = useRef<HTMLElement>(null);
  return (
    <div className={styles.frame}>
      <header className={styles.top}>
        <Button className={styles.skip} onClick={() => main.current?.focus()}>
          {t("nav.skip")}
        </Button>
        <Brand />
        {place}
      </header>
      <nav className={styles.nav} aria-label={t("nav.label")}>
        {links}
      </nav>
      <footer className={styles.tools}>
        {status}
        <Shortcuts />
        <Settings />
      </footer>
      <main ref={main} className={styles.main} tabIndex={-1}>
        {banner}
        <Outlet />
      </main>
    </div>
  );
}

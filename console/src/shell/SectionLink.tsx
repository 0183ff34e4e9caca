import type { LucideIcon } from "lucide-react";
import { useTranslation } from "react-i18next";
import { NavLink, useNavigate } from "react-router";
import { useShortcut } from "../ui";
import styles from "./Shell.module.css";

interface Props {
  to: string;
  label: string;
  icon: LucideIcon;
  /** The key that comes here after "g". */
  letter: string;
  waiting?: string;
}

export function SectionLink({ to, label, icon: Icon, letter, waiting }: Props) {
  const { t } = useTranslation();
  const navigate = useNavigate();
  useShortcut(`g ${letter}`, t("shortcuts.goTo", { section: label }), () => navigate(to));
  return (
    <NavLink to={to} className={styles.link}>
      <Icon />
      <span>{label}</span>
      {waiting && (
        <span className={styles.waiting} title={t("nav.waiting", { number: waiting })}>
          {waiting}
        </span>
      )}
    </NavLink>
  );
}

import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";
import styles from "./Dialog.module.css";

interface Props {
  open: boolean;
  title: string;
  onClose: () => void;
  /** For a table, or for code. */
  wide?: boolean;
  /** The buttons at its foot. */
  actions?: ReactNode;
  children: ReactNode;
}

/** The browser's own modal, which keeps the focus, closes on Escape and gives the focus back. */
export function Dialog({ open, title, onClose, wide, actions, children }: Props) {
  const { t } = useTranslation();
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    if (!open) return dialog.current?.close();
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input:not([type=checkbox]), textarea")?.focus();
  }, [open]);
  return (
    <dialog
      ref={dialog}
      className={styles.dialog}
      data-wide={wide || undefined}
      aria-labelledby={heading}
      onClose={onClose}
    >
      {open && (
        <>
          <div className={styles.header}>
            <h2 id={heading}>{title}</h2>
            <Button variant="ghost" size="small" icon={X} label={t("close")} onClick={onClose} />
          </div>
          <div className={styles.body}>{children}</div>
          {actions && <div className={styles.actions}>{actions}</div>}
        </>
      )}
    </dialog>
  );
}

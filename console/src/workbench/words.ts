import { useMemo } from "react";
import { useTranslation } from "react-i18next";
import { printable } from "../ui";

export const useWords = () => useTranslation("workbench").t;

/** A node's own word for how it stands. The set is open, so one that we do not know is shown as it is. */
export function useStatusWord(): (status: string) => string {
  const t = useWords();
  return useMemo(() => {
    const known = new Map<string, string>(Object.entries(t("status", { returnObjects: true })));
    return (status) => known.get(status) ?? printable(status);
  }, [t]);
}

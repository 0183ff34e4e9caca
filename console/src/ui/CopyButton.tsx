import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";
import { printable } from "./printable";

/** Copies what is shown: an escape stays spelled out, since the next stop is often a terminal. */
export function CopyButton({ text, label }: { text: string; label?: string }) {
  const { t } = useTranslation();
  const [copied, setCopied] = useState(false);
  if (!navigator.clipboard) return null;
  return (
    <Button
      variant="ghost"
      size="small"
      icon={copied ? Check : Copy}
      label={copied ? t("copied") : (label ?? t("copy"))}
      onClick={() => navigator.clipboard.writeText(printable(text)).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    />
  );
}

import { ListChecks, SquareTerminal, Wrench } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Badge } from "../ui";
import type { Summary } from "./queries";

export const KIND_ICONS = { call: SquareTerminal, plan: Wrench, step: ListChecks };
export const STATE_TONES = {
  pending: "warn",
  approved: "ok",
  used: "ok",
  denied: "danger",
  expired: "neutral",
} as const;

export function StateBadge({ state }: Pick<Summary, "state">) {
  const { t } = useTranslation("inbox");
  return <Badge tone={STATE_TONES[state]}>{t(`state.${state}`)}</Badge>;
}

import { ListChecks, SquareTerminal, Wrench } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Badge } from "../ui";
import type { Summary } from "./queries";

export const KIND_ICONS = { call: SquareTerminal, plan: Wrench, step: ListChecks };
const STATE_TONES = {
  pending: "warn",
  approved: "ok",
  used: "ok",
  denied: "danger",
  expired: "neutral",
} as const;

export function StateBadge({ request: { kind, state } }: { request: Summary }) {
  const { t } = useTranslation("inbox");
  const shown = state === "used" && kind !== "call" ? "approved" : state;
  return <Badge tone={STATE_TONES[shown]}>{t(`state.${shown}`)}</Badge>;
}

import {
  Bookmark,
  Bot,
  Briefcase,
  CircleCheck,
  CircleHelp,
  CirclePause,
  CirclePlay,
  CircleX,
  Eye,
  FileSearch,
  Footprints,
  Link2,
  LoaderCircle,
  Lock,
  type LucideIcon,
  MessageSquareQuote,
  Scale,
  Stamp,
  Target,
} from "lucide-react";
import type { Tone } from "../ui";
import type { Layer, NodeType } from "./graph";

/** In the order in which a layer's types are listed. */
export const ICONS: Record<NodeType, LucideIcon> = {
  case: Briefcase,
  claim: MessageSquareQuote,
  decision: Scale,
  evidence: FileSearch,
  observation: Eye,
  goal: Target,
  run: Bot,
  approval: Stamp,
  step: Footprints,
  dependency: Link2,
  gate: Lock,
  running: LoaderCircle,
  ready: CirclePlay,
  blocked: CirclePause,
  failed: CircleX,
  unknown: CircleHelp,
  completed: CircleCheck,
  checkpoint: Bookmark,
};

const TYPES = Object.keys(ICONS);
export const typeOrder = (type: NodeType) => TYPES.indexOf(type);

export const LAYER_TONES: Record<Layer, Tone> = { knowledge: "violet", control: "accent", execution: "info" };

const STATUSES: [Tone, string[]][] = [
  ["ok", ["completed", "passed", "ok", "confirmed", "approved", "used", "verified", "healthy"]],
  ["danger", ["failed", "error", "denied", "deny", "forbidden", "tampered"]],
  ["warn", ["blocked", "pending", "hold", "doubted", "awaiting_approval", "escalated", "found", "unknown"]],
  ["accent", ["ready"]],
  ["info", ["running"]],
];

export function toneOf(status: string): Tone {
  return STATUSES.find(([, words]) => words.includes(status))?.[0] ?? "neutral";
}

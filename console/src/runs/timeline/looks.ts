import {
  Bot,
  Camera,
  CircleHelp,
  CirclePlay,
  CircleStop,
  CloudOff,
  CornerDownRight,
  FilePen,
  FileText,
  Flag,
  FlaskConical,
  FoldVertical,
  Gavel,
  GitBranch,
  GitCommitHorizontal,
  Globe,
  LifeBuoy,
  type LucideIcon,
  Search,
  Settings2,
  ShieldBan,
  Terminal,
  TriangleAlert,
  Undo2,
  User,
  Wrench,
} from "lucide-react";
import type { Schema } from "../../api";
import type { Tone } from "../../ui";
import type { Entry } from "./pages";

const KINDS: Record<Entry["kind"], LucideIcon> = {
  run_start: CirclePlay,
  terms_change: Settings2,
  run_end: CircleStop,
  prompt: User,
  model_call: Bot,
  provider_error: CloudOff,
  tool_call: Wrench,
  tool_result: CornerDownRight,
  file_change: FilePen,
  check: FlaskConical,
  claim: Flag,
  compaction: FoldVertical,
  rollback: Undo2,
  subagent: GitBranch,
  gap: TriangleAlert,
  unrecognised: CircleHelp,
  snapshot: Camera,
  verdict: Gavel,
  continuation: CirclePlay,
  plan_transition: LifeBuoy,
  quarantine: ShieldBan,
  bisection: GitCommitHorizontal,
};
const TOOLS = new Map(
  Object.entries({
    bash: Terminal,
    read: FileText,
    search: Search,
    write: FilePen,
    edit: FilePen,
    patch: FilePen,
    fetch: Globe,
  }),
);
export const OUTCOME_TONES = { allow: "ok", hold: "warn", deny: "danger" } as const;

export const iconOf = (entry: Entry) => TOOLS.get(entry.tool) ?? KINDS[entry.kind];

export const isMachineText = ({ kind }: Entry) =>
  ["tool_call", "tool_result", "check", "file_change"].includes(kind);

/** In observe mode, what enforce would have answered. */
export const outcomeOf = (decision: Schema<"EntryDecision">) => decision.would ?? decision.outcome;

/** Only what deserves a second look has one. */
export function toneOf({ kind, decision }: Entry): Tone | undefined {
  if (decision && outcomeOf(decision) !== "allow") return OUTCOME_TONES[outcomeOf(decision)];
  return ["provider_error", "gap", "quarantine"].includes(kind) ? "danger" : undefined;
}

import { Inbox } from "lucide-react";
import { useOffline } from "../api";
import { Code, LinkButton, Notice, Stack, Text } from "../ui";
import { useBench } from "./bench";
import { useCaseCommand } from "./command";
import type { CaseGraph, Node } from "./graph";
import { useWords } from "./words";

const isPending = (node: Node) => node.type === "approval" && node.status === "pending";

/** The request that waits for a person: the node's own, or one that is about it. */
export function pendingRequest(graph: CaseGraph, node: Node): string | undefined {
  return [node, ...graph.named(graph.neighbours(node.id))].find(isPending)?.facts.request;
}

export function AnswerLink({ request }: { request: string }) {
  const t = useWords();
  if (useOffline()) return null;
  return (
    <div>
      <LinkButton size="small" variant="primary" icon={Inbox} to={`/inbox/${encodeURIComponent(request)}`}>
        {t("next.answer")}
      </LinkButton>
    </div>
  );
}

/** What stops a step, and what a person can do about it now. */
export function NextMove({ node }: { node: Node }) {
  const t = useWords();
  const offline = useOffline();
  const command = useCaseCommand();
  const { graph } = useBench();
  const { id, frontier } = graph.document.graph;
  const standing = frontier.find((each) => each.node === node.id);
  const blockers = standing?.blocked_by ?? [];
  const request = pendingRequest(graph, node);

  function advice() {
    if (offline || request || node.record.kind !== "entry" || graph.node("case")?.status === "closed") return;
    if (standing?.state === "ready") return ["start", `state ${id} ${node.id} running`] as const;
    if (standing?.state === "running") return ["finish", `state ${id} ${node.id} completed`] as const;
    if (blockers.length && blockers.every(({ gate }) => gate === "approval"))
      return ["ask", `ask ${id} ${node.id}`] as const;
  }

  const move = advice();
  return (
    <>
      {blockers.map(({ gate, why }) => (
        <Notice key={why} tone="warn" title={t(`gate.${gate}`)}>
          <Text>{why}</Text>
        </Notice>
      ))}
      {request && <AnswerLink request={request} />}
      {move && (
        <Stack gap={1}>
          <p className="muted small">{t(`next.${move[0]}`)}</p>
          <Code block copy>
            {command(move[1])}
          </Code>
        </Stack>
      )}
    </>
  );
}

import { Workflow } from "lucide-react";
import { useOffline } from "../../api";
import { Empty } from "../../ui";
import { useBench } from "../bench";
import { useCaseCommand } from "../command";
import { useWords } from "../words";

export function NoPlan() {
  const t = useWords();
  const command = useCaseCommand();
  const { id } = useBench().graph.document.graph;
  return (
    <Empty
      icon={Workflow}
      title={t("plan.none")}
      command={useOffline() ? undefined : command(`add ${id} step NAME TITLE`)}
    >
      {t("plan.noneHint")}
    </Empty>
  );
}

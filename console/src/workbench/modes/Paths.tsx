import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import { Button } from "../../ui";
import { useBench } from "../bench";
import { EdgeNote } from "../EdgeNote";
import { bears, type Edge } from "../graph";
import { NodeRow } from "../NodeRow";
import { Paged } from "../Paged";
import { useWords } from "../words";
import styles from "./modes.module.css";

const OPEN_DEPTH = 2;

/** Every path, as a tree that grows when it is opened: written out, their number can be exponential. */
export function Paths({ claim }: { claim: string }) {
  return (
    <>
      <NodeRow id={claim} />
      <Branches path={[claim]} to={claim} />
    </>
  );
}

function Branches({ path, to }: { path: string[]; to: string }) {
  const edges = useBench().graph.into(to).filter(bears);
  return (
    <div className={styles.branch}>
      <Paged items={edges}>{(edge) => <Branch key={edge.id} path={path} edge={edge} />}</Paged>
    </div>
  );
}

function Branch({ path, edge }: { path: string[]; edge: Edge }) {
  const t = useWords();
  const { graph } = useBench();
  const [open, setOpen] = useState(path.length <= OPEN_DEPTH);
  const circular = path.includes(edge.source);
  const goesOn = !circular && graph.into(edge.source).some(bears);
  return (
    <>
      <div className={styles.twig}>
        <NodeRow id={edge.source} lead={t(`relation.in.${edge.relation}`)}>
          <EdgeNote edge={edge} />
          {circular && <span>{t("evidence.circular")}</span>}
        </NodeRow>
        {goesOn && (
          <Button
            variant="ghost"
            size="small"
            icon={open ? ChevronDown : ChevronRight}
            label={t("evidence.further")}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          />
        )}
      </div>
      {goesOn && open && <Branches path={[...path, edge.source]} to={edge.source} />}
    </>
  );
}

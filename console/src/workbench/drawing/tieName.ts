import { useWords } from "../words";
import type { Tie } from "./scene";

/** As it is read along the arrow, or else from the card `subject`. */
export function useTieName(): (tie: Tie, subject?: string) => string {
  const t = useWords();
  return ({ from, way, relation, edges }, subject = from) => {
    const read = (subject === from) === (way === "out") ? "out" : "in";
    return t(`relation.${read}.${relation}`) + (edges.length > 1 ? ` ×${edges.length}` : "");
  };
}

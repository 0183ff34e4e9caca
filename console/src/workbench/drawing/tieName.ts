import { useWords } from "../words";
import type { Tie } from "./scene";

export function useTieName(): (tie: Tie) => string {
  const t = useWords();
  return ({ way, relation, edges }) =>
    t(`relation.${way}.${relation}`) + (edges.length > 1 ? ` ×${edges.length}` : "");
}

import { useCommand, useSession } from "../api";

/** `case WORDS`, as this person would type it for the namespace that is shown. */
export function useCaseCommand(): (words: string) => string {
  const program = useCommand();
  const namespace = useSession().data?.namespace;
  return (words) => `${program} case ${words}${namespace ? ` -n ${namespace}` : ""}`;
}

import { api } from "../api";
import { Diff, Loaded } from "../ui";

export function TreeDiff({ run, before, after }: { run: string; before: string; after: string }) {
  const diff = api.useQuery(
    "get",
    "/api/v1/runs/{run_id}/diff",
    { params: { path: { run_id: run }, query: { before, after } } },
    { staleTime: "static" },
  );
  return <Loaded query={diff}>{(answer) => <Diff patch={answer.diff} />}</Loaded>;
}

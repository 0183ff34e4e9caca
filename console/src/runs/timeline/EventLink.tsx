import type { ReactNode } from "react";
import { Link } from "react-router";

export function EventLink({ run, event, children }: { run: string; event: string; children: ReactNode }) {
  return <Link to={`/runs/${run}?${new URLSearchParams({ event })}`}>{children}</Link>;
}

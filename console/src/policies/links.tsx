import type { ReactNode } from "react";
import { Link, useSearchParams } from "react-router";
import { Text } from "../ui";

/** A row's link to this same page, with one parameter more. */
export function ParamLink({ name, value, children }: { name: string; value: string; children: ReactNode }) {
  const params = new URLSearchParams(useSearchParams()[0]);
  params.set(name, value);
  return (
    <Link data-row-link to={{ search: params.toString() }}>
      {children}
    </Link>
  );
}

/** A row's link to a call, in its run's timeline. */
export function CallLink({ run_id, event_id, call }: { run_id: string; event_id: string; call: string }) {
  return (
    <Link data-row-link to={`/runs/${run_id}?${new URLSearchParams({ event: event_id })}`}>
      <Text truncate mono>
        {call}
      </Text>
    </Link>
  );
}

import { useEffect, useState } from "react";
import { useOffline } from "../api";
import { useFormat } from "./format";

/** The time in milliseconds, renewed at this interval. */
export function useNow(everyMs = 1000): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((count) => count + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

function FromNow({ date }: { date: Date }) {
  return useFormat().fromNow((date.getTime() - useNow(5_000)) / 1000);
}

interface Props {
  value: string | null | undefined;
  format?: "relative" | "clock" | "full";
}

/** A report is read long after it was written, so there a relative time is given in full. */
export function Time({ value, format = "relative" }: Props) {
  const { clock, dateTime } = useFormat();
  const offline = useOffline();
  const date = new Date(value ?? Number.NaN);
  if (!value || Number.isNaN(date.getTime())) return <span className="muted">–</span>;
  const fixed = format === "clock" ? clock(date) : dateTime(date);
  return (
    <time dateTime={value} title={dateTime(date)}>
      {format === "relative" && !offline ? <FromNow date={date} /> : fixed}
    </time>
  );
}

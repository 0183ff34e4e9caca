/** What `agentguard report` embeds in its page, as JSON in the element with the id "report". */
interface Report {
  /** The page to open first, such as "/runs/ID". */
  start: string;
  runs: string[];
  /** The ids that have a workbench: one, or for a file of several runs, each run's. */
  cases: string[];
  /** The answer to each GET, by its path and query. */
  answers: Record<string, unknown>;
}

const embedded = document.getElementById("report")?.textContent;
export const report: Report | undefined = embedded ? JSON.parse(embedded) : undefined;

/** Whether this page is a report, where nothing can be changed. */
export function useOffline(): boolean {
  return report !== undefined;
}

/** The same for two addresses that differ only in escaping, or in the order of their parameters. */
function canonical(address: string): string {
  const url = new URL(address, "file:///");
  url.searchParams.sort();
  return `${decodeURIComponent(url.pathname)}?${url.searchParams}`;
}

const answers = new Map(
  Object.entries(report?.answers ?? {}).map(([key, answer]) => [canonical(key), answer]),
);

export function embeddedAnswer(address: string): unknown {
  return answers.get(canonical(address));
}

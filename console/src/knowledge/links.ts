interface Place {
  document_id: string;
  first_line?: number;
  last_line?: number;
}

/** With `namespace`, it also works from a page that shows all of them. */
export function documentLink({ document_id, first_line, last_line }: Place, namespace?: string): string {
  const params = new URLSearchParams();
  if (first_line) params.set("lines", `${first_line}-${last_line ?? first_line}`);
  if (namespace) params.set("in", namespace);
  return `/knowledge/${encodeURIComponent(document_id)}?${params}`;
}

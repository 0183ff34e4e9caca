import type { ReactNode } from "react";
import { Row, Stack } from "../../ui";

export function Section({ title, note, children }: { title: string; note?: ReactNode; children: ReactNode }) {
  return (
    <Stack gap={2}>
      <Row>
        <h3>{title}</h3>
        {note && <span className="muted small">{note}</span>}
      </Row>
      {children}
    </Stack>
  );
}

import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { client, type Schema, save } from "../api";
import { Button, Code, Dialog, ErrorNotice, Fact, Facts, Row, Stack, Text } from "../ui";
import { useWords } from "./words";

const FORMATS = { json: "JSON", mermaid: "Mermaid", html: "HTML" } as const;
type Format = keyof typeof FORMATS;

export function Export({ id }: { id: string }) {
  const t = useWords();
  const [open, setOpen] = useState(false);
  const exporting = useMutation({
    async mutationFn(format: Format) {
      const params = { path: { case_id: id }, query: { format } };
      const { data } = await client.GET("/api/v1/cases/{case_id}/export", { params });
      if (data) save(data.filename, data.content);
      return data;
    },
  });
  return (
    <>
      <Button icon={Download} onClick={() => setOpen(true)}>
        {t("export.open")}
      </Button>
      <Dialog open={open} title={t("export.title")} onClose={() => setOpen(false)}>
        <Stack>
          <p className="muted">{t("export.about")}</p>
          <Row>
            {(["json", "mermaid", "html"] as const).map((format) => (
              <Button
                key={format}
                icon={Download}
                busy={exporting.isPending && exporting.variables === format}
                onClick={() => exporting.mutate(format)}
              >
                {FORMATS[format]}
              </Button>
            ))}
          </Row>
          <ErrorNotice error={exporting.error} />
          {exporting.data && <Receipt exported={exporting.data} />}
        </Stack>
      </Dialog>
    </>
  );
}

function Receipt({ exported: { filename, receipt } }: { exported: Schema<"CaseExport"> }) {
  const t = useWords();
  return (
    <Stack role="status">
      <h3>{t("export.receipt")}</h3>
      <Code block copy>{`${receipt.sha256}  ${filename}`}</Code>
      <Facts>
        <Fact label={t("export.holds")}>
          {t("export.counts", { nodes: receipt.nodes, edges: receipt.edges, size: receipt.size })}
        </Fact>
        <Fact label={t("export.graphDigest")}>
          <Text mono>{receipt.graph_sha256}</Text>
        </Fact>
      </Facts>
      <p className="muted small">{t("export.noSignature")}</p>
      <Row>
        <Button
          size="small"
          icon={Download}
          onClick={() => save(`${filename}.receipt.json`, `${JSON.stringify(receipt)}\n`)}
        >
          {t("export.saveReceipt")}
        </Button>
      </Row>
    </Stack>
  );
}

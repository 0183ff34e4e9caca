import { ArchiveRestore, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { useParams } from "react-router";
import { api, type Schema } from "../api";
import {
  Badge,
  Button,
  ErrorNotice,
  Fact,
  Facts,
  Loaded,
  Notice,
  Page,
  Text,
  Time,
  useFormat,
  useShortcut,
} from "../ui";
import { DocumentEditor } from "./DocumentEditor";
import { Lines } from "./Lines";

const ROUTE = "/api/v1/documents/{document_id}";

export function DocumentPage() {
  const { id = "" } = useParams();
  return <Opened key={id} id={id} />;
}

function Opened({ id }: { id: string }) {
  const { t } = useTranslation(["knowledge", "common"]);
  const params = { path: { document_id: id } };
  const query = api.useQuery("get", ROUTE, { params });
  const remove = api.useMutation("delete", ROUTE);
  const restore = api.useMutation("post", `${ROUTE}/restore`);
  const [editing, setEditing] = useState(false);
  const [saved, setSaved] = useState<Schema<"DocumentReceipt">>();
  const found = query.data;
  const mayEdit = !!found && !found.removed && !editing;
  function edit() {
    setSaved(undefined);
    setEditing(true);
  }
  useShortcut("e", t("edit.open"), edit, mayEdit);
  const toggle = found?.removed ? restore : remove;
  return (
    <Page
      fill
      title={found?.title ?? id}
      parent={{ to: "/knowledge", label: t("common:nav.knowledge") }}
      badges={found && <Badge outline>{t(`kind.${found.kind}`)}</Badge>}
      actions={
        <>
          {mayEdit && (
            <Button size="small" icon={Pencil} onClick={edit}>
              {t("edit.open")}
            </Button>
          )}
          {found && (found.removed || !editing) && (
            <Button
              size="small"
              icon={found.removed ? ArchiveRestore : Trash2}
              onClick={() => toggle.mutate({ params })}
            >
              {t(found.removed ? "restore" : "remove")}
            </Button>
          )}
        </>
      }
    >
      <ErrorNotice error={toggle.error} />
      <Loaded query={query}>
        {(document) => (
          <>
            <About document={document} />
            {document.removed && (
              <Notice
                alert
                tone="warn"
                title={document.removed_by ? t("removedBy", { person: document.removed_by }) : t("gone")}
              >
                {t("removedMeans")}
              </Notice>
            )}
            {saved && (
              <Notice alert tone="ok" title={t("edit.saved", { revision: saved.revision })}>
                {t("edit.changed", { count: saved.changed_chunks })}{" "}
                {saved.redactions > 0 && t("redacted", { count: saved.redactions })}
              </Notice>
            )}
            {editing ? (
              <DocumentEditor
                document={document}
                onDone={(receipt) => {
                  setSaved(receipt);
                  setEditing(false);
                }}
              />
            ) : (
              <Lines text={document.text} />
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function About({
  document: { source, path, revision, chunks, updated, added_by },
}: {
  document: Schema<"Document">;
}) {
  const { t } = useTranslation("knowledge");
  const { number } = useFormat();
  return (
    <Facts inline>
      <Fact label={t("path")}>
        <Text mono>{`${source}/${path}`}</Text>
      </Fact>
      <Fact label={t("revision")}>{revision}</Fact>
      <Fact label={t("chunks")}>{number(chunks)}</Fact>
      <Fact label={t("updated")}>
        <Time value={updated} /> · <Text>{added_by}</Text>
      </Fact>
    </Facts>
  );
}

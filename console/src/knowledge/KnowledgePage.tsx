import { Files, Upload } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, useCommand } from "../api";
import { Button, Empty, Loaded, Page, Panel, useShortcut } from "../ui";
import { Documents } from "./Documents";
import { Indexing } from "./Indexing";
import { Searching } from "./Searching";
import { UploadDialog } from "./UploadDialog";

const POLL_MS = { busy: 1000, idle: 15_000 };

export function KnowledgePage() {
  const { t } = useTranslation(["knowledge", "common"]);
  const command = useCommand();
  const [uploading, setUploading] = useState(false);
  const stats = api.useQuery(
    "get",
    "/api/v1/knowledge/stats",
    {},
    { refetchInterval: ({ state }) => POLL_MS[state.data?.indexing.state === "indexing" ? "busy" : "idle"] },
  );
  useShortcut("u", t("upload.title"), () => setUploading(true));
  return (
    <Page
      title={t("common:nav.knowledge")}
      actions={
        <Button size="small" variant="primary" icon={Upload} onClick={() => setUploading(true)}>
          {t("upload.open")}
        </Button>
      }
    >
      <Loaded query={stats}>
        {(stats) =>
          stats.documents + stats.removed ? (
            <>
              <Indexing stats={stats} />
              <Searching>
                <Documents stats={stats} />
              </Searching>
            </>
          ) : (
            <Panel>
              <Empty icon={Files} title={t("empty.title")} command={`${command} kb add ./runbooks`}>
                {t("empty.advice")}
              </Empty>
            </Panel>
          )
        }
      </Loaded>
      <UploadDialog
        open={uploading}
        sources={stats.data?.sources ?? []}
        onClose={() => setUploading(false)}
      />
    </Page>
  );
}

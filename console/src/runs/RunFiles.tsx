import { FileDiff } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Empty, LinkButton, Loaded, Notice, Panel } from "../ui";
import { useOutline } from "./outline";
import type { Run } from "./run";
import { TreeDiff } from "./TreeDiff";

/** All that changed, from the first snapshot to the last. */
export function RunFiles({ run }: { run: Run }) {
  const { t } = useTranslation("runs");
  return (
    <Loaded query={useOutline(run.id)}>
      {({ changes, marks, missing_snapshots }) => {
        const [first, last] = [changes[0], changes.at(-1)];
        const edits = marks.files?.length ? (
          <LinkButton size="small" to={`/runs/${run.id}?show=files`}>
            {t("files.oneByOne")}
          </LinkButton>
        ) : undefined;
        return (
          <>
            {missing_snapshots > 0 && (
              <Notice tone="warn">{t("files.missing", { number: missing_snapshots })}</Notice>
            )}
            {first && last ? (
              <Panel title={t("files.title")} description={t("files.advice")} actions={edits}>
                <TreeDiff run={run.id} before={first.before} after={last.after} />
              </Panel>
            ) : (
              <Panel>
                <Empty icon={FileDiff} title={t("files.none")} action={edits}>
                  {t("files.noneAdvice")}
                </Empty>
              </Panel>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

import { useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { useBlocker } from "react-router";
import { api, type Schema, statusOf } from "../api";
import { Button, Code, Dialog, ErrorNotice, Notice, Row } from "../ui";
import styles from "./Knowledge.module.css";

interface Props {
  /** As it is now, which may be later than what the edit started from. */
  document: Schema<"DocumentDetail">;
  onDone: (receipt?: Schema<"DocumentReceipt">) => void;
}

const askBeforeLeaving = (event: Event) => event.preventDefault();

export function DocumentEditor({ document, onDone }: Props) {
  const { t } = useTranslation(["knowledge", "common"]);
  const [base] = useState(document);
  const [text, setText] = useState(base.text);
  const [discarding, setDiscarding] = useState(false);
  const saving = api.useMutation("put", "/api/v1/documents/{document_id}", {
    onSuccess: (receipt) => onDone(receipt),
  });
  const save = (revision: number) =>
    saving.isPending ||
    saving.mutate({ params: { path: { document_id: base.id } }, body: { text, revision } });
  const changed = text !== base.text;
  const overtaken = document.revision !== base.revision;
  const leaving = useBlocker(changed);
  useEffect(() => {
    if (changed) addEventListener("beforeunload", askBeforeLeaving);
    return () => removeEventListener("beforeunload", askBeforeLeaving);
  }, [changed]);
  function stay() {
    setDiscarding(false);
    leaving.reset?.();
  }
  return (
    <>
      {overtaken && (
        <Notice
          alert
          tone="warn"
          title={t("edit.conflict", { person: document.added_by, revision: document.revision })}
        >
          <p>{t("edit.conflictAdvice")}</p>
          <details>
            <summary>{t("edit.theirs")}</summary>
            <Code block copy maxHeight={240}>
              {document.text}
            </Code>
          </details>
        </Notice>
      )}
      {!(overtaken && statusOf(saving.error) === 409) && <ErrorNotice error={saving.error} />}
      <textarea
        // biome-ignore lint/a11y/noAutofocus: it takes the place of the button that opened it
        autoFocus
        className={styles.editor}
        aria-label={t("text")}
        aria-keyshortcuts="Control+Enter"
        spellCheck={false}
        autoCapitalize="off"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) =>
          key === "Enter" && (ctrlKey || metaKey) && changed && save(base.revision)
        }
      />
      <Row>
        {/* Two buttons, so that a second Enter on "Save" cannot overwrite what was not seen. */}
        <Button
          variant="primary"
          disabled={!changed || overtaken}
          busy={saving.isPending}
          onClick={() => save(base.revision)}
        >
          {t("edit.save")}
        </Button>
        <Button onClick={() => (changed ? setDiscarding(true) : onDone())}>{t("common:cancel")}</Button>
        {overtaken && (
          <Button variant="danger" onClick={() => save(document.revision)}>
            {t("edit.overwrite", { revision: document.revision })}
          </Button>
        )}
        {!base.by_hand && <span className="muted small">{t("edit.detaches")}</span>}
      </Row>
      <Dialog
        open={discarding || leaving.state === "blocked"}
        title={t("edit.discard")}
        onClose={stay}
        actions={
          <>
            <Button onClick={stay}>{t("edit.stay")}</Button>
            <Button variant="danger" onClick={() => (leaving.proceed ?? onDone)()}>
              {t("edit.discardIt")}
            </Button>
          </>
        }
      >
        <p>{t("edit.unsaved")}</p>
      </Dialog>
    </>
  );
}

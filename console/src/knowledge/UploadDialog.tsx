import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { type FormEvent, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import { type Schema, useCommand } from "../api";
import { Badge, Button, Code, Dialog, ErrorNotice, Field, Pairs, Stack, Text } from "../ui";
import styles from "./Knowledge.module.css";
import { type Receipt, upload } from "./uploading";

const TONES = { added: "ok", updated: "ok", unchanged: "neutral", kept: "warn", skipped: "warn" } as const;

interface Props {
  open: boolean;
  sources: Schema<"DocumentSource">[];
  onClose: () => void;
}

export function UploadDialog({ open, sources, onClose }: Props) {
  const { t } = useTranslation(["knowledge", "common"]);
  const command = useCommand();
  const id = useId();
  const [receipts, setReceipts] = useState<Receipt[]>([]);
  const sending = useMutation({
    async mutationFn(form: FormData) {
      setReceipts([]);
      for (const file of form.getAll("files") as File[]) {
        const receipt = await upload(file, String(form.get("source")).trim(), form.has("replace"));
        setReceipts((earlier) => [...earlier, receipt]);
      }
    },
  });
  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    if (!sending.isPending) sending.mutate(new FormData(event.currentTarget));
  }
  function close() {
    onClose();
    if (sending.isPending) return; // it goes on, and opening this again shows how far it is
    setReceipts([]);
    sending.reset();
  }
  const all = sending.variables?.getAll("files").length ?? 0;
  const left = receipts.filter(({ outcome }) => TONES[outcome] === "warn");
  return (
    <Dialog
      open={open}
      title={t("upload.title")}
      onClose={close}
      actions={
        <>
          <Button onClick={close}>{t(sending.isIdle ? "common:cancel" : "upload.done")}</Button>
          <Button type="submit" form={id} variant="primary" icon={Upload} aria-busy={sending.isPending}>
            {t("upload.open")}
          </Button>
        </>
      }
    >
      <form id={id} onSubmit={submit}>
        <Stack>
          <Field label={t("upload.files")} hint={t("upload.takes")}>
            <input type="file" name="files" multiple required className={styles.files} />
          </Field>
          <Field label={t("list.source")} hint={t("upload.sourceHint")}>
            <input name="source" required defaultValue="uploads" maxLength={100} list={`${id}sources`} />
          </Field>
          <datalist id={`${id}sources`}>
            {sources.map(({ name }) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          <label className={styles.check}>
            <input type="checkbox" name="replace" />
            {t("upload.replace")}
          </label>
          <p className="muted small">
            {t("upload.folder")} <Code>{`${command} kb add DIR`}</Code>
          </p>
        </Stack>
      </form>
      <ErrorNotice error={sending.error} />
      {sending.isPending && <progress value={receipts.length} max={all} aria-label={t("upload.title")} />}
      <strong role="status">
        {receipts.length > 0 && t("upload.summary", { taken: receipts.length - left.length, all })}
      </strong>
      {receipts.length > 0 && (
        <div className={styles.receipts} tabIndex={0}>
          <Pairs>
            {[...left, ...receipts.filter((each) => !left.includes(each))].map((receipt, index) => (
              <Received key={index} receipt={receipt} />
            ))}
          </Pairs>
        </div>
      )}
    </Dialog>
  );
}

function Received({ receipt: { id, path, outcome, reason, redactions } }: { receipt: Receipt }) {
  const { t } = useTranslation("knowledge");
  const name = <Text mono>{path}</Text>;
  return (
    <li>
      <Badge tone={TONES[outcome]}>{t(`upload.outcome.${outcome}`)}</Badge>
      <Stack gap={1}>
        {id ? <Link to={`/knowledge/${id}`}>{name}</Link> : name}
        {reason && <Text muted>{reason}</Text>}
        {!!redactions && <span className="muted">{t("redacted", { count: redactions })}</span>}
      </Stack>
    </li>
  );
}

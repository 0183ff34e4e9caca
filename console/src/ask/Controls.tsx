import { Ban, CornerDownRight, Pencil, Play, Trash2, Undo2 } from "lucide-react";
import { useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { useNavigate } from "react-router";
import { api } from "../api";
import { hasEnded } from "../api/investigation";
import { Button, Dialog, ErrorNotice, LinkButton, useShortcut } from "../ui";
import type { Investigation, NodeName } from "./progress";
import { QuestionForm } from "./QuestionForm";

const ROUTE = "/api/v1/investigations/{investigation_id}";

interface Props {
  investigation: Investigation;
  breakpoints: NodeName[];
  onSteered: () => void;
}

export function Controls({ investigation, breakpoints, onSteered }: Props) {
  const { t } = useTranslation(["ask", "common"]);
  const navigate = useNavigate();
  const form = useId();
  const { id, phase, stop_reason, question, as_asked, undoable } = investigation;
  const [dialog, open] = useState<"restart" | "cancel" | "delete">();
  const params = { path: { investigation_id: id } };
  const afterwards = { onSuccess: () => open(undefined), onSettled: onSteered };
  const proceed = api.useMutation("post", `${ROUTE}/continue`, afterwards);
  const restart = api.useMutation("post", `${ROUTE}/restart`, afterwards);
  const cancel = api.useMutation("post", `${ROUTE}/cancel`, afterwards);
  const erase = api.useMutation("delete", ROUTE, { onSuccess: () => navigate("/ask", { replace: true }) });
  function close() {
    open(undefined);
    for (const each of [proceed, restart, cancel, erase]) each.reset();
  }

  const ended = hasEnded(phase);
  const mayContinue = phase === "paused" || stop_reason === "error";
  const goOn = () => proceed.mutate({ params, body: { breakpoints } });
  useShortcut("c", t("controls.continue"), goOn, mayContinue && !proceed.isPending);
  useShortcut("e", t("controls.restart"), () => open("restart"));
  const back = <Button onClick={close}>{t("controls.back")}</Button>;
  const stopping = t(ended ? "controls.undo" : "controls.cancel");
  return (
    <>
      {mayContinue && (
        <Button size="small" variant="primary" icon={Play} busy={proceed.isPending} onClick={goOn}>
          {t("controls.continue")}
        </Button>
      )}
      {phase === "answered" && (
        <LinkButton size="small" icon={CornerDownRight} to={`/ask?follows=${id}`}>
          {t("controls.followUp")}
        </LinkButton>
      )}
      <Button size="small" icon={Pencil} onClick={() => open("restart")}>
        {t("controls.restart")}
      </Button>
      {(!ended || undoable.length > 0) && (
        <Button size="small" icon={ended ? Undo2 : Ban} onClick={() => open("cancel")}>
          {stopping}
        </Button>
      )}
      {ended && (
        <Button size="small" icon={Trash2} label={t("controls.delete")} onClick={() => open("delete")} />
      )}

      <Dialog open={!!proceed.error} title={t("controls.continue")} onClose={close}>
        <ErrorNotice error={proceed.error} />
      </Dialog>
      <Dialog
        wide
        open={dialog === "restart"}
        title={t("controls.restart")}
        onClose={close}
        actions={
          <>
            {back}
            <Button type="submit" form={form} variant="primary" busy={restart.isPending}>
              {t("controls.start")}
            </Button>
          </>
        }
      >
        <p className="muted">{t("controls.restartMeans")}</p>
        <QuestionForm
          id={form}
          initial={as_asked ?? question}
          onSubmit={(question) =>
            restart.isPending || restart.mutate({ params, body: { question, breakpoints } })
          }
        />
        <ErrorNotice error={restart.error} />
      </Dialog>
      <Dialog
        open={dialog === "cancel"}
        title={stopping}
        onClose={close}
        actions={
          <>
            {back}
            {!ended && (
              <Button
                variant="danger"
                disabled={cancel.isPending}
                onClick={() => cancel.mutate({ params, body: { undo: false } })}
              >
                {t("controls.cancelIt")}
              </Button>
            )}
            {undoable.length > 0 && (
              <Button
                variant="danger"
                disabled={cancel.isPending}
                onClick={() => cancel.mutate({ params, body: { undo: true } })}
              >
                {t("controls.cancelAndUndo")}
              </Button>
            )}
          </>
        }
      >
        {!ended && <p>{t("controls.cancelMeans")}</p>}
        {undoable.length > 0 && <p>{t("controls.undoMeans", { tools: undoable.join(", ") })}</p>}
        <ErrorNotice error={cancel.error} />
      </Dialog>
      <Dialog
        open={dialog === "delete"}
        title={t("controls.delete")}
        onClose={close}
        actions={
          <>
            {back}
            <Button variant="danger" busy={erase.isPending} onClick={() => erase.mutate({ params })}>
              {t("controls.deleteIt")}
            </Button>
          </>
        }
      >
        <p>{t("controls.deleteMeans")}</p>
        <ErrorNotice error={erase.error} />
      </Dialog>
    </>
  );
}

import { Ban, Undo2 } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api } from "../api";
import { Button, Dialog, ErrorNotice } from "../ui";
import type { Plan } from "./queries";

const ICONS = { cancel: Ban, undo: Undo2 };

/** Asks a worker to cancel or undo a plan. The plan shows nothing of that until the worker has acted. */
export function Wish({ plan, wish }: { plan: Plan; wish: "cancel" | "undo" }) {
  const { t } = useTranslation("plans");
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  const ask = api.useMutation("post", `/api/v1/plans/{plan_id}/${wish}`, { onSuccess: close });
  const awaitsWorker = ask.data?.revision === plan.revision;
  return (
    <>
      <Button
        icon={ICONS[wish]}
        busy={awaitsWorker}
        onClick={() => {
          ask.reset();
          setOpen(true);
        }}
      >
        {t(awaitsWorker ? "wish.waiting" : `wish.${wish}.action`)}
      </Button>
      <Dialog
        open={open}
        title={t(`wish.${wish}.question`)}
        onClose={close}
        actions={
          <>
            <Button onClick={close}>{t("wish.keep")}</Button>
            <Button
              variant="danger"
              busy={ask.isPending}
              onClick={() => ask.mutate({ params: { path: { plan_id: plan.id } } })}
            >
              {t(`wish.${wish}.action`)}
            </Button>
          </>
        }
      >
        <p>{t(`wish.${wish}.consequence`)}</p>
        <ErrorNotice error={ask.error} />
      </Dialog>
    </>
  );
}

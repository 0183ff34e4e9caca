import { type FormEvent, type KeyboardEvent, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useSession } from "../api";
import { Field, Grid, printable, Stack } from "../ui";
import styles from "./Ask.module.css";
import { ownInputs, type Question, typed, written } from "./inputs";
import { useSkills } from "./queries";

const LONGEST_QUESTION = 8000;
const SUBJECTS = ["run", "repository", "revision"] as const;

interface Props {
  id?: string;
  initial: Question;
  onSubmit: (question: Question) => void;
  children?: ReactNode;
}

function submitOnChord(event: KeyboardEvent<HTMLFormElement>) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}

export function QuestionForm({ id, initial, onSubmit, children }: Props) {
  const { t } = useTranslation("ask");
  const place = useSession().data?.place ?? "laptop";
  const skills = useSkills().data?.items;
  const [skill, setSkill] = useState(initial.skill);
  const chosen = skills?.find(({ name }) => name === skill);
  const inputs = ownInputs(chosen);
  const names = [...new Set([initial.skill, ...(skills ?? []).map(({ name }) => name)])].filter(Boolean);

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const field = (name: string) => String(form.get(name)).trim();
    const given = inputs.flatMap((input) => {
      const text = field(`inputs.${input.name}`);
      return text ? [[input.name, typed(input, text)]] : [];
    });
    onSubmit({
      ...initial,
      ...Object.fromEntries(["text", ...SUBJECTS].map((name) => [name, field(name)])),
      skill,
      // With no fields to show them in, those that it came with are kept.
      inputs: !chosen && skill === initial.skill ? initial.inputs : Object.fromEntries(given),
    });
  }

  return (
    <form id={id} onSubmit={submit} onKeyDown={submitOnChord}>
      <Stack>
        <Field label={t("form.question")}>
          <textarea
            name="text"
            required
            className={styles.question}
            maxLength={LONGEST_QUESTION}
            defaultValue={initial.text}
            placeholder={t("form.example")}
            aria-keyshortcuts="Control+Enter"
          />
        </Field>
        <Grid min={140} gap={3} className={styles.fields}>
          {SUBJECTS.map((name) => (
            <Field key={name} label={t(`form.${name}`)}>
              <input
                name={name}
                defaultValue={initial[name]}
                placeholder={t(`form.placeholder.${name === "repository" ? place : name}`)}
                autoCapitalize="off"
                spellCheck={false}
              />
            </Field>
          ))}
          <Field label={t("form.skill")}>
            <select value={skill} onChange={(event) => setSkill(event.target.value)}>
              <option value="">{t("form.anySkill")}</option>
              {names.map((name) => (
                <option key={name} value={name}>
                  {printable(name)}
                </option>
              ))}
            </select>
          </Field>
        </Grid>
        <p className="muted small">{chosen ? printable(chosen.description) : t("form.optional")}</p>
        {inputs.map((input) => {
          const list = input.type === "array";
          const Control = list ? "textarea" : "input";
          const hint = [input.description, list && t("form.oneALine")].filter(Boolean).join(" ");
          return (
            <Field key={`${skill} ${input.name}`} label={printable(input.name)} hint={printable(hint)}>
              <Control
                name={`inputs.${input.name}`}
                defaultValue={written(initial.inputs[input.name])}
                spellCheck={false}
              />
            </Field>
          );
        })}
        {children}
      </Stack>
    </form>
  );
}

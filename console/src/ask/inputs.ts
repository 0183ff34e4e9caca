import type { Schema } from "../api";

export type Question = Schema<"Question">;

export const BLANK: Question = {
  text: "",
  skill: "",
  run: "",
  repository: "",
  revision: "",
  follows: "",
  inputs: {},
};

export interface Input {
  name: string;
  type?: unknown;
  description?: string;
}

/** The properties of a JSON Schema. */
export function propertiesOf(schema: Record<string, unknown> | undefined): Input[] {
  const properties = (schema?.properties ?? {}) as Record<string, Omit<Input, "name">>;
  return Object.entries(properties).map(([name, property]) => ({ ...property, name }));
}

/** What a skill takes that every question's form does not. */
export const ownInputs = (skill: Schema<"SkillInfo"> | undefined) =>
  propertiesOf(skill?.input_schema).filter(({ name }) => !(name in BLANK));

export function typed({ type }: Input, text: string): unknown {
  if (type === "string") return text;
  if (type === "array")
    return text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  try {
    return JSON.parse(text);
  } catch {
    return text; // the skill's schema says what is wrong with it
  }
}

export function written(value: unknown): string {
  if (Array.isArray(value)) return value.join("\n");
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

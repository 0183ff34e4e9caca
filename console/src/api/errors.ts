import i18next from "i18next";
import type { components } from "./schema";

/** What every failed request throws. A status of 0 means that no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** The path that signs one in, where one does. */
    readonly signIn?: string | null,
  ) {
    super(message);
  }
}

export async function refusal(response: Response): Promise<ApiError> {
  const body: components["schemas"]["Problem"] | undefined = await response.json().catch(() => undefined);
  return new ApiError(
    response.status,
    body?.message ?? i18next.t("error.status", { status: response.status }),
    body?.sign_in,
  );
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof ApiError ? error.status : undefined;
}

/** Whether asking again could help. */
export function isPassing(error: unknown): boolean {
  return [0, 429, 502, 503, 504].includes(statusOf(error) ?? -1);
}

import i18next from "i18next";
import { client, type Schema, statusOf } from "../api";

const LARGEST_MIB = 1;

export type Receipt = Pick<Schema<"DocumentReceipt">, "path" | "outcome" | "reason"> &
  Partial<Schema<"DocumentReceipt">>;

/** One file a request, so that each fits in one, and a refusal of one costs no other. */
export async function upload(file: File, source: string, replace: boolean): Promise<Receipt> {
  const t = i18next.getFixedT(null, "knowledge");
  const skipped = (reason: string): Receipt => ({ path: file.name, outcome: "skipped", reason });
  if (file.size > LARGEST_MIB * 2 ** 20) return skipped(t("upload.tooLarge", { size: LARGEST_MIB }));
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch (error) {
    return skipped(t(error instanceof TypeError ? "upload.notUtf8" : "upload.unreadable"));
  }
  try {
    const { data } = await client.POST("/api/v1/documents", {
      body: { source, replace, files: [{ path: file.name, text }] },
    });
    return data?.items[0] as Receipt;
  } catch (error) {
    if (statusOf(error) === 413) return skipped(t("upload.binary")); // only control characters grow so in JSON
    throw error;
  }
}

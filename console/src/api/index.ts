import type { components } from "./schema";

export { api, client, send } from "./client";
export { ApiError, statusOf } from "./errors";
export { useOffline } from "./offline";
export { save } from "./save";
export { useCommand, useSession } from "./session";

/** A model of the API, by its name in Python: `Schema<"RunPage">`. */
export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import i18next from "i18next";
import createFetchClient from "openapi-fetch";
import createQueryHooks from "openapi-react-query";
import { ApiError, isPassing, refusal, statusOf } from "./errors";
import { chosenNamespace } from "./namespace";
import { embeddedAnswer, report } from "./offline";
import type { paths } from "./schema";
import { authorized } from "./token";

/** A request as the signed-in person, in the chosen namespace. Anything but success throws an ApiError. */
export async function send(path: string, init: RequestInit = {}): Promise<Response> {
  const url = new URL(path, location.href);
  if (chosenNamespace !== undefined && !url.searchParams.has("namespace"))
    url.searchParams.set("namespace", chosenNamespace);
  const response = await fetch(url, { ...init, headers: authorized(init.headers) }).catch(
    (error: unknown) => {
      throw init.signal?.aborted ? error : new ApiError(0, i18next.t("error.unreachable"));
    },
  );
  if (!response.ok) throw await refusal(response);
  return response;
}

async function askServer(request: Request): Promise<Response> {
  const { url, method, headers, signal } = request;
  return send(url, { method, headers, signal, body: (await request.text()) || null });
}

async function askReport(request: Request): Promise<Response> {
  const answer = request.method === "GET" ? embeddedAnswer(request.url) : undefined;
  if (answer === undefined) throw new ApiError(404, i18next.t("error.notInReport"));
  return Response.json(answer);
}

export const client = createFetchClient<paths>(
  report ? { baseUrl: "file://report", fetch: askReport } : { fetch: askServer },
);

export const api = createQueryHooks(client);

const SESSION = "/api/v1/session";

/** The shell asks for a new sign-in once the session itself is refused. */
export function recheckSession(): void {
  void queryClient.invalidateQueries({ queryKey: ["get", SESSION] }, { cancelRefetch: false });
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error, { queryKey: [, route] }) {
      if (statusOf(error) === 401 && route !== SESSION) recheckSession();
    },
  }),
  // Also after a refusal: it often means that someone else has changed the same thing.
  mutationCache: new MutationCache({ onSettled: () => void queryClient.invalidateQueries() }),
  defaultOptions: {
    // Loopback and a report work with no network, so the browser's idea of being online is no guide.
    queries: {
      networkMode: "always",
      staleTime: report ? Number.POSITIVE_INFINITY : 5_000,
      retry: (failures, error) => failures < 2 && isPassing(error),
    },
    mutations: { networkMode: "always" },
  },
});

import { recall, remember } from "../stored";

const PREFIX = "#token=";

/**
 * Moves a laptop's token out of the address, so that links can be shared. Local storage lets them open in a new tab,
 * and unlike a cookie it belongs to one port. Says whether there was a token.
 */
export function takeToken(): boolean {
  if (!location.hash.startsWith(PREFIX)) return false;
  remember("token", location.hash.slice(PREFIX.length));
  history.replaceState(null, "", "#/");
  return true;
}

export function authorized(headers?: HeadersInit): Headers {
  const all = new Headers(headers);
  const token = recall("token");
  if (token) all.set("Authorization", `Bearer ${encodeURIComponent(token)}`);
  return all;
}

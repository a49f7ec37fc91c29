/** Calls to the JSON routes. Addresses are relative, so the server may stand under any prefix. */

import { withQuery } from "./router.js";

/** @typedef {import("./router.js").Query} Query */

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path such as "/projects" @param {Query} [query] */
export function apiUrl(path, query) {
  return withQuery(`api/v1${path}`, query);
}

/**
 * Gives the answer's JSON, or throws an ApiError with the server's reason.
 * @param {string} method @param {string} path
 * @param {unknown} [body] a file or a form goes as it is, anything else as JSON
 * @returns {Promise<any>}
 */
export async function send(method, path, body) {
  const isRaw = body === undefined || body instanceof Blob || body instanceof FormData;
  const response = await fetch(apiUrl(path), {
    method,
    headers: isRaw ? {} : { "Content-Type": "application/json" },
    body: isRaw ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  const reason = answer?.detail ?? answer?.error ?? `The server answered ${response.status}.`;
  throw new ApiError(response.status, reason);
}

/** @param {string} path @param {Query} [query] */
export function get(path, query) {
  return send("GET", withQuery(path, query));
}

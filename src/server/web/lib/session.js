/** Who is signed in. */

import { ApiError, get } from "./api.js";

/**
 * @typedef {object} Account
 * @property {string} name
 * @property {"admin" | "member"} role
 * @property {boolean} has_password
 * @property {number} created in Unix seconds
 */

/** @returns {Promise<Account>} */
export async function signedIn() {
  const { account } = await get("/session");
  if (!account) throw new ApiError(401, "Sign in to see this page.");
  return account;
}

/** Only chooses what to offer: the server checks each request itself. */
export async function isAdmin() {
  const { account } = await get("/session");
  return account?.role === "admin";
}

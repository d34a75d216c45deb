// Editing a value as text. The game parses what is typed, since JavaScript would round a large integer.

import { ask } from "./api.js";

/**
 * @typedef {import("./api.js").Address} Address
 * @typedef {import("./api.js").Member} Member
 */

/** @param {Member} member */
export function isEditable({ kind }) {
  return ["null", "bool", "int", "float", "string", "v2", "v3"].includes(kind ?? "");
}

/**
 * The text that an editor begins with, and what stores the text that it ends with. A string is whole and has no quotes,
 * unless it has a line break or the like, which a field would drop.
 * @param {Address} address
 * @param {Member} member
 * @returns {Promise<{ text: string, store: (text: string) => Promise<unknown> }>}
 */
export async function beginEdit(address, { kind, text = "" }) {
  if (kind !== "string") {
    const store = (/** @type {string} */ typed) =>
      ask("set", typed.trim().startsWith("=") ? { ...address, value: typed.trim() } : { ...address, text: typed });
    return { text, store };
  }
  const whole = String(await ask("get", address));
  if (/\p{Cc}/u.test(whole)) {
    return { text: JSON.stringify(whole), store: (typed) => ask("set", { ...address, text: `["=raw", ${typed}]` }) };
  }
  return { text: whole, store: (typed) => ask("set", { ...address, value: ["=raw", typed] }) };
}

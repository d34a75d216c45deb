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
 * What an editor begins with: a string whole, and without its quotes.
 * @param {Address} address
 * @param {Member} member
 */
export async function textToEdit(address, member) {
  return member.kind === "string" ? String(await ask("get", address)) : (member.text ?? "");
}

/**
 * @param {Address} address
 * @param {Member} member
 * @param {string} text
 */
export function store(address, { kind }, text) {
  if (kind === "string") return ask("set", { ...address, value: ["=raw", text] });
  if (text.trim().startsWith("=")) return ask("set", { ...address, value: text.trim() });
  return ask("set", { ...address, text });
}

// Which rows the tree has. Only what is open is fetched, and a long list opens in ranges, so its size does not matter.

import { Refusal, ask, orRefusal } from "./api.js";

/**
 * @typedef {{ object?: string, path: string[] }} Holder
 * @typedef {{
 *   key: string, parent: string, depth: number, name: string, canOpen: boolean, isOpen: boolean,
 *   member?: import("./api.js").Member, address?: Holder }} Row A range has no member.
 */

const PAGE = 100;

/** The keys of the rows that are open. */
export const opened = new Set([keyOf("", "GAME")]);
/** @type {Map<string, import("./api.js").Listing | Refusal>} */
let listings = new Map();
/** @type {Map<string, object>} */
let wanted = new Map();

/**
 * An object in a list is known by its id, so it stays open and selected while the list shifts.
 * @param {string} parent
 * @param {string} name
 * @param {string | null} [object]
 */
export function keyOf(parent, name, object) {
  return `${parent}/${object && /^\d+$/.test(name) ? object : JSON.stringify(name)}`;
}

/**
 * Opens the ranges that have this member in them, however long its holder is.
 * @param {string} holder
 * @param {number} index
 */
export function openRanges(holder, index) {
  for (let size = PAGE; size < 2 ** 32; size *= PAGE) opened.add(`${holder}:${index - (index % size)}+${size}`);
}

/**
 * @param {Row[]} rows
 * @param {{ key: string, holder: Holder }} of
 * @param {{ from: number, count: number, depth: number, parent: string }} part
 */
function addRows(rows, of, { from, count, depth, parent }) {
  if (count > PAGE) {
    let size = PAGE;
    while (size * PAGE < count) size *= PAGE;
    for (let first = from; first < from + count; first += size) {
      const [key, length] = [`${of.key}:${first}+${size}`, Math.min(size, from + count - first)];
      rows.push({
        key,
        parent,
        depth,
        name: `${first} … ${first + length - 1}`,
        canOpen: true,
        isOpen: opened.has(key),
      });
      if (opened.has(key)) addRows(rows, of, { from: first, count: length, depth: depth + 1, parent: key });
    }
    return;
  }
  const request = { ...of.holder, from, count: PAGE };
  wanted.set(JSON.stringify(request), request);
  const listing = listings.get(JSON.stringify(request));
  for (const { name, ...member } of listing instanceof Refusal ? [] : (listing?.members ?? [])) {
    const key = keyOf(of.key, name, member.reference ? null : member.object);
    const address = { ...of.holder, path: [...of.holder.path, name] };
    const canOpen = (member.length ?? 0) > 0 || member.kind === "unread";
    const isOpen = canOpen && opened.has(key);
    rows.push({ key, parent, depth, name, canOpen, isOpen, member, address });
    if (isOpen) {
      const holder = member.object ? { object: member.object, path: [] } : address;
      addRows(rows, { key, holder }, { from: 0, count: member.length ?? 0, depth: depth + 1, parent: key });
    }
  }
}

/** The rows, by what has been fetched. */
export function knownRows() {
  /** @type {Row[]} */
  const rows = [];
  wanted = new Map();
  addRows(rows, { key: "", holder: { path: [] } }, { from: 0, count: PAGE, depth: 0, parent: "" });
  // An object can move between two pages that were fetched in different frames.
  return [...new Map(rows.map((row) => [row.key, row])).values()];
}

/** Fetches all that is open, and then whatever that shows to be open inside it. */
export async function fetchRows() {
  for (let round = 0; ; round += 1) {
    const rows = knownRows();
    const asked = [...wanted].filter(([key]) => round === 0 || !listings.has(key));
    if (asked.length === 0) return rows;
    const answers = await Promise.all(asked.map(([, request]) => orRefusal(ask("list", request))));
    if (round === 0) listings = new Map();
    asked.forEach(([key], index) => listings.set(key, answers[index]));
  }
}

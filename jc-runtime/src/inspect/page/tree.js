// The tree of members: drawing it, moving through it, and editing in place.

import { ask } from "./api.js";
import { byId, fill, grouped, make, say, sync } from "./dom.js";
import { beginEdit, isEditable } from "./edit.js";
import { act, poke } from "./pulse.js";
import { fetchRows, keyOf, knownRows, openRanges, opened } from "./rows.js";

/**
 * @typedef {import("./rows.js").Row} Row
 * @typedef {import("./api.js").Address} Address
 * @typedef {import("./api.js").Member} Member
 */

const tree = byId("tree", HTMLElement);
/** @type {Row[]} */
let rows = [];
/** @type {WeakMap<Element, Row>} */
const rowOf = new WeakMap();
let selectedKey = keyOf("", "GAME");
/** @type {ScrollLogicalPosition | null} */
let scrollTo = null;

/**
 * What the other parts of the page show.
 * @type {{ key: string, title: string, address: Address } | null}
 */
export let selection = null;

/** @param {Row} row */
function titleOf(row) {
  if (row.member?.path && !row.member.reference) return row.member.path;
  const parent = rows.find(({ key }) => key === row.parent);
  /** @type {string} */
  const holder = parent ? (parent.member?.path ?? titleOf(parent)) : "";
  return row.member ? [holder, row.name].filter((part) => part).join("/") : holder;
}

/**
 * A button that shows something in the tree.
 * @param {string} text
 * @param {Address} address
 */
export function link(text, address) {
  const button = make("button", "link", text);
  button.type = "button";
  button.title = text;
  button.addEventListener("click", (event) => {
    event.stopPropagation();
    void act(reveal(address));
  });
  return button;
}

/** @param {Address} address */
export async function reveal(address) {
  let key = "";
  for (const { name, index, object } of (await ask("locate", address)).trail) {
    opened.add(key);
    openRanges(key, index);
    key = keyOf(key, name, object);
  }
  [selectedKey, scrollTo] = [key, "center"];
  tree.dispatchEvent(new Event("reveal"));
}

/** @param {Member} member */
function valueOf({ kind, text, length, label, states, reference, error }) {
  if (error) return [make("span", "fault", error.message)];
  if (kind === "unread") return [make("span", "text", "not read yet")];
  const isHolder = kind === "object" || kind === "list";
  const size = kind === "list" ? `[${grouped(length ?? 0)}]` : `{${grouped(length ?? 0)}}`;
  const isPlainList = kind === "list" && !/[{[]…[}\]]/.test(text ?? "");
  return [
    make("span", `text ${kind}`, isHolder && !isPlainList ? size : text),
    label && make("span", "label", label),
    ...(states ?? []).map((state) => make("span", "state", state)),
    reference && make("span", "reference", "→ ", link(reference, { path: reference })),
  ];
}

/**
 * @param {HTMLElement} element
 * @param {Row} row
 */
function update(element, row) {
  const [, name, value, origin] = element.children;
  rowOf.set(element, row);
  element.style.setProperty("--depth", String(row.depth));
  element.ariaLevel = String(row.depth + 1);
  element.ariaExpanded = row.canOpen ? String(row.isOpen) : null;
  element.ariaSelected = String(row.key === selectedKey);
  element.className = `row ${row.member ? `is-${row.member.origin ?? "own"} is-${row.member.kind}` : "is-range"}`;
  say(name, row.name);
  const member = row.member ?? {};
  value.classList.toggle("editable", isEditable(member));
  if (row.member && !value.querySelector("input") && fill(value, { ...member, path: null }, () => valueOf(member))) {
    value.firstElementChild?.classList.add("changed");
  }
  origin.className = `origin ${member.origin ?? ""}`;
  say(origin, member.origin === "own" ? "" : (member.origin ?? ""));
  if (scrollTo && row.key === selectedKey) {
    const block = scrollTo;
    scrollTo = null;
    queueMicrotask(() => element.scrollIntoView({ block }));
  }
}

function create() {
  const element = make("div", "", ...["twisty", "name", "value", "origin"].map((part) => make("span", part)));
  element.role = "treeitem";
  return element;
}

/** @param {Row[]} latest */
function draw(latest) {
  const before = rows.find(({ key }) => key === selectedKey);
  rows = latest;
  sync(tree, rows, (row) => row.key, create, update);
  const row = rows.find(({ key }) => key === selectedKey);
  const isNew = row?.address && selection?.key !== row.key;
  if (row?.address) selection = { key: row.key, title: titleOf(row), address: row.address };
  // Its place in a list may be another's by now.
  else if (selection && before?.member?.object) selection.address = { object: before.member.object };
  if (isNew) poke();
}

export async function refreshTree() {
  draw(await fetchRows());
}

/**
 * @param {Row} row
 * @param {boolean} [open]
 */
function select(row, open = row.isOpen) {
  [selectedKey, scrollTo] = [row.key, "nearest"];
  if (open) opened.add(row.key);
  else opened.delete(row.key);
  draw(knownRows());
  poke();
}

/** @param {Row} row */
async function edit({ key, member, address }) {
  const cell = [...tree.children].find((element) => rowOf.get(element)?.key === key)?.children[2];
  if (!cell || !member || !address || !isEditable(member)) return;
  const { text, store } = await beginEdit(address, member);
  if (member.kind === "bool") return store(String(text !== "true"));
  const input = make("input", "");
  Object.assign(input, { value: text, ariaLabel: "New value", spellcheck: false });
  fill(cell, "editing", () => [input]);
  input.select();
  input.focus();
  input.addEventListener("blur", () => {
    fill(cell, "edited", () => valueOf(member));
    poke();
  });
  input.addEventListener("keydown", async (event) => {
    const isDone = event.key === "Escape" || (event.key === "Enter" && (await act(store(input.value))));
    if (isDone) tree.focus();
  });
}

// A value that changes is redrawn between the press and the release, and so would never get a click.
tree.addEventListener("pointerdown", (event) => {
  const target = event.target instanceof Element && !event.target.closest("input, button") ? event.target : null;
  const row = rowOf.get(target?.closest(".row") ?? tree);
  if (!target || !row || event.button !== 0) return;
  const edits = target.closest(".editable > .text") !== null;
  const toggles = target.closest(".twisty") !== null || !row.member;
  select(row, toggles ? !row.isOpen : row.isOpen);
  if (edits) addEventListener("pointerup", () => act(edit(row)), { once: true });
});

tree.addEventListener("dblclick", (event) => {
  const name = event.target instanceof Element ? event.target.closest(".name") : null;
  const row = rowOf.get(name?.parentElement ?? tree);
  if (row?.member) select(row, !row.isOpen);
});

tree.addEventListener("keydown", (event) => {
  const index = rows.findIndex(({ key }) => key === selectedKey);
  const row = rows[Math.max(index, 0)];
  if (event.target !== tree || !row) return;
  /** @type {Record<string, (() => void) | undefined>} */
  const moves = {
    ArrowUp: () => select(rows[index - 1] ?? row),
    ArrowDown: () => select(rows[index + 1] ?? row),
    ArrowRight: () => (row.isOpen ? select(rows[index + 1] ?? row) : select(row, true)),
    ArrowLeft: () => (row.isOpen ? select(row, false) : select(rows.find(({ key }) => key === row.parent) ?? row)),
    Enter: () => (isEditable(row.member ?? {}) ? act(edit(row)) : select(row, !row.isOpen)),
  };
  if (moves[event.key]) event.preventDefault();
  moves[event.key]?.();
});

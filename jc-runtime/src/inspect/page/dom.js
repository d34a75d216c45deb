// Making and updating elements. Text from the game only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no such element: ${id}`);
  return element;
}

/** @param {Child[]} children */
function present(children) {
  return children.flatMap((child) => (child ? [child] : []));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...present(children));
  return element;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Fills `element` anew only if `data` has changed, so that a selection or a click in it lasts.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => Child[]} build
 * @returns {boolean} whether it had shown something else
 */
export function fill(element, data, build) {
  const [before, now] = [shown.get(element), JSON.stringify(data ?? null)];
  if (before === now) return false;
  shown.set(element, now);
  element.replaceChildren(...present(build()));
  return before !== undefined;
}

/**
 * @param {Element} element
 * @param {string} text
 */
export function say(element, text) {
  return fill(element, text, () => [text]);
}

/** @type {WeakMap<Element, Map<string, HTMLElement>>} */
const kept = new WeakMap();

/**
 * Gives `parent` a child for each item, and keeps those whose key it had.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {(item: T, index: number) => string | number} keyOf
 * @param {() => HTMLElement} create
 * @param {(element: HTMLElement, item: T) => void} update
 */
export function sync(parent, items, keyOf, create, update) {
  const [before, keys] = [kept.get(parent), items.map((item, index) => String(keyOf(item, index)))];
  const now = new Map(keys.map((key) => [key, before?.get(key) ?? create()]));
  before?.forEach((element, key) => now.has(key) || element.remove());
  let next = parent.firstElementChild;
  items.forEach((item, index) => {
    const element = /** @type {HTMLElement} */ (now.get(keys[index]));
    if (element === next) next = next.nextElementSibling;
    else parent.insertBefore(element, next);
    update(element, item);
  });
  kept.set(parent, now);
}

/**
 * A table's rows. Each cell is the data that it depends on, and what makes its content.
 * @template T
 * @param {Element} body
 * @param {T[]} items
 * @param {(item: T, index: number) => string | number} keyOf
 * @param {(item: T) => (string | [unknown, () => Child[]])[]} cellsOf
 */
export function syncRows(body, items, keyOf, cellsOf) {
  sync(
    body,
    items,
    keyOf,
    () => make("tr", ""),
    (row, item) => {
      cellsOf(item).forEach((content, index) => {
        const cell = row.children[index] ?? row.appendChild(make("td", ""));
        if (typeof content === "string") say(cell, content);
        else fill(cell, ...content);
      });
    },
  );
}

/**
 * `FILE:LINE:COLUMN`, of which the folders give way where there is no room.
 * @param {import("./api.js").Place} at
 */
export function place({ file, line, column }) {
  if (!file) return null;
  const folders = file.slice(0, file.search(/[^/\\]*$/));
  const name = `${file.slice(folders.length)}:${line}:${column}`;
  const element = make("span", "place", make("span", "folders", folders), make("span", "", name));
  element.title = folders + name;
  return element;
}

/**
 * A line of a file, with what is meant marked.
 * @param {import("./api.js").Place} at
 * @param {number} before how many characters are shown before that
 */
export function code(at, before) {
  if (!at.code) return null;
  const [head, meant, tail] = at.code;
  const element = make(
    "code",
    "",
    head.length > before ? `…${head.slice(-before)}` : head,
    make("mark", "", meant),
    tail,
  );
  element.title = at.code.join("");
  return element;
}

/** @param {number} number */
export function grouped(number) {
  return number.toLocaleString("en");
}

// A state group as a picture: its states in a row, with the ways forward arching above them and the ways back below.

import { make } from "./dom.js";

/** @typedef {import("./api.js").Group} Group */

const [HEIGHT, PADDING, LEAST_GAP, RISE, LEFT] = [26, 12, 34, 20, 22];
/** The font is monospaced, and of the sizes that the style sheet gives. */
const [NAME_WIDTH, LABEL_WIDTH] = [7.3, 6.2];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  element.append(...children);
  return element;
}

/**
 * The transitions between the group's own states, one for each pair, and by state the methods that lead in from elsewhere.
 * @param {Group} group
 */
function waysOf({ name, states, transitions }) {
  const indexOf = (/** @type {string | null} */ path) => states.findIndex((state) => `${name}/${state.name}` === path);
  /** @type {Map<string, { from: number, to: number, methods: Set<string>, level: number }>} */
  const arcs = new Map();
  const entries = states.map(() => /** @type {Set<string>} */ (new Set()));
  for (const transition of transitions) {
    const [from, to] = [indexOf(transition.from), indexOf(transition.to)];
    if (from < 0) entries[to]?.add(transition.from ? `${transition.from}: ${transition.on}` : transition.on);
    if (from < 0 || to < 0 || from === to) continue;
    const arc = arcs.get(`${from} ${to}`) ?? { from, to, methods: new Set(), level: 0 };
    arcs.set(`${from} ${to}`, arc);
    arc.methods.add(transition.on);
  }
  // Each arc passes over the shorter ones on its side that it overlaps.
  const sorted = [...arcs.values()].sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
  sorted.forEach((arc, index) => {
    const [low, high] = [Math.min(arc.from, arc.to), Math.max(arc.from, arc.to)];
    const under = sorted.slice(0, index).filter(({ from, to }) => {
      return to > from === arc.to > arc.from && Math.min(from, to) < high && Math.max(from, to) > low;
    });
    arc.level = Math.max(0, ...under.map(({ level }) => level)) + 1;
  });
  return { arcs: sorted.map((arc) => ({ ...arc, label: [...arc.methods].join(", ") })), entries };
}

/**
 * @param {Group} group
 * @param {(state: string) => void} go
 */
export function diagram(group, go) {
  const { arcs, entries } = waysOf(group);
  const notes = entries.map((methods) => [...methods].map((method) => `↑ ${method}`));
  const widths = group.states.map(({ name }) => name.length * NAME_WIDTH + 2 * PADDING);
  const slots = widths.map((width, index) => Math.max(width, ...notes[index].map((note) => note.length * LABEL_WIDTH)));
  /** @type {number[]} */
  const centres = [];
  slots.forEach((slot, index) => {
    const beside = arcs.filter(({ from, to }) => Math.max(from, to) === index && Math.abs(to - from) === 1);
    const least = Math.max(0, ...beside.map(({ label }) => label.length * LABEL_WIDTH + 2 * PADDING));
    const apart = Math.max(least, (slots[index - 1] + slot) / 2 + LEAST_GAP);
    centres.push(index === 0 ? LEFT + slot / 2 : centres[index - 1] + apart);
  });
  const reach = (/** @type {number} */ side) => {
    return Math.max(
      0,
      ...arcs.filter(({ from, to }) => Math.sign(to - from) === side).map(({ level }) => level * RISE + 6),
    );
  };
  const top = reach(1) + 2;
  const notesTop = top + HEIGHT + reach(-1);
  const svg = shape("svg", {
    width: (centres.at(-1) ?? 0) + (slots.at(-1) ?? 0) / 2 + PADDING,
    height: notesTop + Math.max(0, ...notes.map((own) => own.length)) * 14 + 4,
  });

  for (const { from, to, level, label } of arcs) {
    const side = Math.sign(to - from);
    const inset = (/** @type {number} */ state) => side * Math.max(2, widths[state] / 2 - 8 - 6 * level);
    const [start, end, edge] = [centres[from] + inset(from), centres[to] - inset(to), side > 0 ? top : top + HEIGHT];
    const [far, bend] = [edge - side * level * RISE, side * 8];
    const way = `M${start} ${edge}V${far + bend}q0 ${-bend} ${bend} ${-bend}H${end - bend}q${bend} 0 ${bend} ${bend}V${edge}`;
    const isOpen = group.states[from].name === group.active;
    svg.append(
      shape(
        "g",
        { class: isOpen ? "way open" : "way" },
        shape("path", { d: way }),
        shape("path", { class: "tip", d: `M${end} ${edge}l-3.5 ${-side * 7}h7z` }),
        shape("text", { x: (start + end) / 2, y: far }, label),
      ),
    );
  }
  group.states.forEach(({ name, needs }, index) => {
    const [x, width, middle] = [centres[index], widths[index], top + HEIGHT / 2];
    const node = shape(
      "g",
      { class: "node", role: "button", tabindex: 0, "aria-pressed": String(name === group.active) },
      shape("rect", { x: x - width / 2, y: top, width, height: HEIGHT, rx: 7 }),
      shape("text", { x, y: middle }, name),
      ...(needs.length > 0 ? [shape("title", {}, `needs ${needs.join(", ")}`)] : []),
    );
    node.addEventListener("click", () => go(`${group.name}/${name}`));
    node.addEventListener("keydown", (event) => event.key === "Enter" && go(`${group.name}/${name}`));
    svg.append(
      node,
      ...notes[index].map((note, line) => shape("text", { class: "entry", x, y: notesTop + 10 + line * 14 }, note)),
    );
    if (name === group.initial) {
      svg.append(
        shape("path", { class: "initial", d: `M${x - width / 2} ${middle}l-6-3.5v7zm-6 0h-6a3 3 0 1 0 0 .1z` }),
      );
    }
  });

  const needs = group.needs.filter((need) => need !== group.inside);
  const about = [
    group.inside && `inside ${group.inside}`,
    needs.length > 0 && `needs ${needs.join(", ")}`,
    group.history && "with history",
  ];
  const caption = make("figcaption", "", group.name, make("small", "", about.filter((part) => part).join(" · ")));
  return make("figure", group.active === null ? "idle" : "", caption, svg);
}

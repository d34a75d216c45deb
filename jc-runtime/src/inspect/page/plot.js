// Where frame time goes: a bar for each frame, stacked by part, and the methods that take the most.

import { ask } from "./api.js";
import { byId, fill, grouped, make, place, say, syncRows } from "./dom.js";

/** @typedef {import("./api.js").Frame} Frame */

const [BAR, GUTTER, KEPT, IN_LEGEND] = [2, 44, 600, 4];
const COLOURS = ["#4c8dff", "#f2a33c", "#3fbf8f", "#c678dd", "#ef6461", "#46c2d9", "#b5c24a", "#e88bb5", "#8f7ff0"];

const canvas = byId("plot", HTMLCanvasElement);
/** @type {Frame[]} */
let frames = [];
/** The parts that have been seen. A part's place here is its colour, so the usual ones have the same in every game. */
const parts = new Set(["tick", "waits", "posted", "tasks"]);
/** @type {number | null} */
let pointer = null;

/** @param {string} part */
function colourOf(part) {
  return part === "other"
    ? "#7d8596"
    : COLOURS[[...parts].filter((it) => it !== "other").indexOf(part) % COLOURS.length];
}

/** @param {number} microseconds */
function duration(microseconds) {
  return microseconds >= 1000
    ? `${(microseconds / 1000).toFixed(2)} ms`
    : `${microseconds.toFixed(microseconds < 1 ? 2 : microseconds < 10 ? 1 : 0)} µs`;
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/** @param {Frame} frame */
function totalOf(frame) {
  return sum(Object.values(frame.parts));
}

/**
 * @param {Frame} frame
 * @param {string} part
 */
function timeOf(frame, part) {
  return Object.hasOwn(frame.parts, part) ? frame.parts[part] : 0;
}

/**
 * @param {Frame[]} shown
 * @param {number} ceiling
 * @param {Frame | undefined} picked
 */
function paint(shown, ceiling, picked) {
  const [width, height, pen] = [canvas.clientWidth, canvas.clientHeight, canvas.getContext("2d")];
  if (!pen) return;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  const colours = [...parts].map((part) => /** @type {const} */ ([part, colourOf(part)]));
  shown.forEach((frame, index) => {
    let y = height;
    pen.globalAlpha = picked && picked !== frame ? 0.45 : 1;
    for (const [part, colour] of colours) {
      const rise = (timeOf(frame, part) / ceiling) * height;
      pen.fillStyle = colour;
      pen.fillRect(width - (shown.length - index) * BAR, (y -= rise), BAR, rise);
    }
  });
  Object.assign(pen, {
    fillStyle: getComputedStyle(canvas).color,
    font: "10px system-ui, sans-serif",
    textBaseline: "top",
  });
  for (const share of [1, 0.5]) {
    pen.globalAlpha = 0.25;
    pen.fillRect(0, height * (1 - share), width, 1);
    pen.globalAlpha = 1;
    pen.fillText(duration(ceiling * share).replace(/\.0+ /, " "), 0, height * (1 - share) + 3);
  }
}

function draw() {
  const shown = frames.slice(-Math.max(1, Math.floor((canvas.clientWidth - GUTTER) / BAR)));
  const totals = shown.map(totalOf).sort((a, b) => a - b);
  const picked = pointer === null ? undefined : shown[shown.length - Math.ceil((canvas.clientWidth - pointer) / BAR)];
  // A lone spike runs off the top, and does not flatten all else.
  const high = Math.max(1, 1.2 * (totals[Math.floor(totals.length * 0.98)] ?? 0));
  const power = 10 ** Math.floor(Math.log10(high));
  paint(shown, power * ([1, 2, 5].find((digit) => digit * power >= high) ?? 10), picked);

  const usual = `median ${duration(totals[totals.length >> 1] ?? 0)}, slowest ${duration(totals.at(-1) ?? 0)}`;
  say(byId("summary", HTMLElement), picked ? `frame ${grouped(picked.frame)}: ${duration(totalOf(picked))}` : usual);
  const counted = picked ? [picked] : shown;
  const means = [...parts].map((part) => ({
    part,
    mean: sum(counted.map((frame) => timeOf(frame, part))) / counted.length,
  }));
  const largest = means
    .filter(({ mean }) => mean > 0)
    .sort((a, b) => b.mean - a.mean)
    .slice(0, IN_LEGEND);
  const legend = means.filter((it) => largest.includes(it)).map(({ part, mean }) => [part, duration(mean)]);
  fill(byId("legend", HTMLElement), legend, () => {
    return legend.map(([part, time]) => {
      const item = make("span", "", part, make("small", "", time));
      item.style.setProperty("--colour", colourOf(part));
      return item;
    });
  });
}

for (const type of /** @type {const} */ (["pointermove", "pointerleave"])) {
  canvas.addEventListener(type, (event) => {
    pointer = type === "pointermove" ? event.offsetX : null;
    draw();
  });
}

export async function refreshPlot() {
  // The last frame is asked for again, since tasks may have run after it.
  const after = (frames.at(-1)?.serial ?? 1) - 1;
  const news = await ask("profile", { after, methods: true });
  news.frames.forEach((frame) => Object.keys(frame.parts).forEach((part) => parts.add(part)));
  frames = [...frames.filter(({ serial }) => serial <= after), ...news.frames].slice(-KEPT);
  draw();
  syncRows(
    byId("methods", HTMLElement),
    news.methods,
    (_, index) => index,
    (cost) => [
      cost.method,
      [[cost.file, cost.line, cost.column], () => [place(cost)]],
      cost.calls < 10 ? cost.calls.toFixed(cost.calls < 0.1 ? 3 : 1) : grouped(Math.round(cost.calls)),
      duration(cost.time),
    ],
  );
}

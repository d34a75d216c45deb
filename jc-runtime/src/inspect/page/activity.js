// The scripts that are waiting, and the timers.

import { Refusal, ask, orRefusal } from "./api.js";
import { byId, code, grouped, make, place, say, syncRows } from "./dom.js";
import { act } from "./pulse.js";
import { link, selection } from "./tree.js";

const SHOWN = 100;
const ownWaits = byId("own-waits", HTMLInputElement);

/**
 * @param {import("./api.js").Whose} whose
 * @returns {[unknown, () => import("./dom.js").Child[]]}
 */
function ownerCell({ object, path, label }) {
  return [[object, path, label], () => [link(path, { object }), label && make("span", "label", label)]];
}

/** @param {import("./api.js").Wait} wait */
function untilText({ until, left, period, event, source, word, paused }) {
  /** @type {Record<string, string | undefined>} */
  const texts = {
    time: left || period ? `${left?.toFixed(2)} s${period ? `, every ${period} s` : ""}` : "the next step",
    event: `${event} of ${source}`,
    call: "a call to end",
    all: "all its blocks",
    race: "one of its blocks",
    host: `the host's ${word}`,
    turn: "its turn",
  };
  return (texts[until] ?? until) + (paused ? " (paused)" : "");
}

/**
 * @param {string} tab
 * @param {number} length
 */
function count(tab, length) {
  say(byId(`${tab}-count`, HTMLElement), grouped(length));
  const more = length > SHOWN ? `and ${grouped(length - SHOWN)} more` : "";
  say(byId(`${tab}-note`, HTMLElement), length === 0 ? "none" : more);
}

/** @param {import("./api.js").Timer} timer */
function pauseBox({ object, paused }) {
  const box = Object.assign(make("input", ""), { type: "checkbox", checked: paused, ariaLabel: "Paused" });
  box.addEventListener("change", () => act(ask("set", { object, path: "paused", value: box.checked })));
  return box;
}

export async function refreshActivity() {
  const wanted = (/** @type {string} */ tab) => (byId(tab, HTMLElement).hidden ? 0 : SHOWN);
  const [answer, timers] = await Promise.all([
    orRefusal(ask("waits", { ...(ownWaits.checked ? selection?.address : {}), count: wanted("waits") })),
    ask("timers", { count: wanted("timers") }),
  ]);
  const { length, waits } = answer instanceof Refusal ? { length: 0, waits: [] } : answer;
  count("waits", length);
  syncRows(
    byId("waits-rows", HTMLElement),
    waits,
    (_, index) => index,
    (wait) => [
      ownerCell(wait),
      wait.method,
      untilText(wait),
      [[wait.file, wait.line, wait.column], () => [place(wait)]],
      [wait.code, () => [code(wait, 18)]],
    ],
  );
  count("timers", timers.length);
  syncRows(
    byId("timers-rows", HTMLElement),
    timers.timers,
    (timer) => timer.object,
    (timer) => [
      ownerCell(timer),
      `${timer.now?.toFixed(3)} s`,
      [timer.scale, () => [link(`× ${timer.scale}`, { object: timer.object, path: "scale" })]],
      timer.step ? `${timer.step} s` : "variable",
      [timer.paused, () => [pauseBox(timer)]],
    ],
  );
}

// The bar at the top: pausing, stepping and rewinding.

import { ask } from "./api.js";
import { byId, grouped, say } from "./dom.js";
import { act } from "./pulse.js";

const [back, pause, step] = ["back", "pause", "step"].map((id) => byId(id, HTMLButtonElement));
const timeline = byId("timeline", HTMLInputElement);

let [isPaused, isDragging, isSeeking] = [false, false, false];
/** @type {number | null} */
let wanted = null;

/** Dragging asks faster than the game answers, so only the latest place counts. */
async function seek() {
  isSeeking = true;
  try {
    while (wanted !== null) {
      const frame = wanted;
      wanted = null;
      await ask("rewind", { frame });
    }
  } finally {
    isSeeking = false;
  }
}

back.addEventListener("click", () => act(ask("step_back")));
pause.addEventListener("click", () => act(ask(isPaused ? "resume" : "pause")));
step.addEventListener("click", () => act(ask("step")));
timeline.addEventListener("pointerdown", () => (isDragging = true));
["pointerup", "pointercancel"].forEach((type) => addEventListener(type, () => (isDragging = false)));
timeline.addEventListener("input", () => {
  wanted = timeline.valueAsNumber;
  if (!isSeeking) void act(seek());
});
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement && ["text", "search"].includes(event.target.type);
  if (!isTyping && !event.ctrlKey && !event.metaKey && !event.altKey)
    ({ ",": back, p: pause, ".": step })[event.key]?.click();
});

export async function refreshTransport() {
  const { frame, time, paused, oldest, newest, errors, memory } = await ask("status");
  isPaused = paused;
  document.body.classList.toggle("is-paused", paused);
  pause.setAttribute("aria-label", paused ? "Resume" : "Pause");
  back.disabled = frame <= oldest;
  if (!isDragging && !isSeeking) Object.assign(timeline, { min: oldest, max: newest, value: frame });
  say(byId("frame", HTMLElement), grouped(frame));
  say(byId("time", HTMLElement), time.toFixed(2));
  say(byId("memory", HTMLElement), `${((memory.definitions + memory.game) / 2 ** 20).toFixed(1)} MiB`);
  say(byId("log-count", HTMLElement), errors > 0 ? grouped(errors) : "");
}

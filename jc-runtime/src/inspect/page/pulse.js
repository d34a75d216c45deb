// The page's heartbeat: each part is refreshed several times a second, and at once after the user has done something.

import { byId, say } from "./dom.js";

const PERIOD_MS = 100;
const RETRY_MS = 1000;
const TOAST_MS = 6000;

const link = byId("link", HTMLElement);
const toast = byId("toast", HTMLElement);
let [isPoked, wake, toastTimer] = [false, () => {}, 0];

export function poke() {
  isPoked = true;
  wake();
}

/** @param {unknown} why */
function reason(why) {
  return why instanceof Error ? why.message : String(why);
}

/**
 * Does what the user has asked for, and says so if it fails.
 * @param {Promise<unknown>} action
 * @returns {Promise<boolean>} whether it worked
 */
export async function act(action) {
  const failure = await action.then(() => "", reason);
  clearTimeout(toastTimer);
  say(toast, failure);
  toast.hidden = !failure;
  toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
  poke();
  return !failure;
}

/** @param {(() => Promise<void>)[]} parts */
export async function beat(parts) {
  document.addEventListener("visibilitychange", poke);
  for (;;) {
    isPoked = false;
    // A page that nobody sees costs the game nothing.
    const outcomes = document.hidden ? [] : await Promise.allSettled(parts.map((refresh) => refresh()));
    const failure = outcomes.find((outcome) => outcome.status === "rejected");
    say(link, failure ? reason(failure.reason) : "live");
    document.body.classList.toggle("cut-off", failure !== undefined);
    if (isPoked) continue;
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(wake, failure ? RETRY_MS : PERIOD_MS);
    });
  }
}

// Recent events, and the log of errors and printed lines. The newest come first.

import { ask } from "./api.js";
import { byId, code, fill, grouped, make, place, say, sync, syncRows } from "./dom.js";
import { link } from "./tree.js";

const KEPT = 300;
const [only, everyCall] = ["only", "every-call"].map((id) => byId(id, HTMLInputElement));

/** @type {import("./api.js").GameEvent[]} */
let events = [];
/** @type {import("./api.js").Message[]} */
let messages = [];
let lastEvent = 0;

/** @param {import("./api.js").Message} message */
function messageParts(message) {
  const callers = (message.callers ?? []).map((caller) => make("p", "via", `in ${caller.method}`, place(caller)));
  const head = make(
    "p",
    "",
    make("span", "stamp", grouped(message.frame)),
    make("span", "message", message.message),
    message.help && make("span", "help", message.help),
    message.count > 1 && make("span", "count", `× ${grouped(message.count)}`),
    place(message),
  );
  return [head, message.code && make("p", "via", code(message, 60)), ...callers];
}

export async function refreshJournal() {
  const isShown = !byId("events", HTMLElement).hidden;
  const filter = isShown ? only.value.trim() : "";
  const [news, log] = await Promise.all([
    isShown ? ask("events", { after: lastEvent, every_call: everyCall.checked, only: filter }) : null,
    ask("log", { after: messages[0]?.serial ?? 0 }),
  ]);
  if (news) {
    lastEvent = news.events.at(-1)?.serial ?? lastEvent;
    events = [...news.events.reverse(), ...events].filter(({ event }) => event.includes(filter)).slice(0, KEPT);
    const missed = news.missed > 0 ? `${grouped(news.missed)} more came in frames that had too many to list` : "";
    say(byId("events-note", HTMLElement), events.length === 0 ? "none yet" : missed);
    syncRows(
      byId("events-rows", HTMLElement),
      events,
      (event) => event.serial,
      (event) => [
        grouped(event.frame),
        [event.source, () => [link(event.source, { object: event.object })]],
        [event.event, () => [event.event, event.state && make("span", "state", event.state)]],
        event.arguments.join(", "),
      ],
    );
  }
  const repeated = new Set(log.messages.map(({ first }) => first));
  messages = [...log.messages.reverse(), ...messages.filter(({ first }) => !repeated.has(first))].slice(0, KEPT);
  say(byId("log-note", HTMLElement), messages.length === 0 ? "nothing has been printed or reported" : "");
  sync(
    byId("log-rows", HTMLElement),
    messages,
    (message) => message.first,
    () => make("li", ""),
    (item, message) => {
      item.className = message.level;
      fill(item, message.serial, () => messageParts(message));
    },
  );
}

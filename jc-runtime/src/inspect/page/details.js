// What is selected: its value, where that comes from, its states, and calling it.

import { Refusal, ask, orRefusal } from "./api.js";
import { diagram } from "./diagram.js";
import { byId, fill, make, place, say } from "./dom.js";
import { beginEdit, isEditable } from "./edit.js";
import { act } from "./pulse.js";
import { selection } from "./tree.js";

/** @typedef {import("./api.js").Member} Member */

const [value, argumentsInput] = ["value", "arguments"].map((id) => byId(id, HTMLInputElement));
const [edit, call, result, origin, gone] = ["edit", "call", "result", "origin", "gone"].map((id) =>
  byId(id, HTMLElement),
);

/** @type {{ key: string, address: import("./api.js").Address, member: Member } | null} */
let shown = null;
/** @type {Awaited<ReturnType<typeof beginEdit>> | null} */
let editor = null;
/** What the user has typed is not overwritten by the game's value. */
let isTyping = false;

value.addEventListener("input", () => (isTyping = true));
value.addEventListener("keydown", (event) => {
  if (event.key === "Escape") isTyping = false;
});

/**
 * Until the game has answered about a new selection, the forms are still those of the last one.
 * @param {HTMLElement} form
 * @param {(address: import("./api.js").Address) => Promise<unknown>} submit
 */
function onSubmit(form, submit) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const isCurrent = shown && shown.key === selection?.key;
    void act(shown && isCurrent ? submit(shown.address) : Promise.reject(new Error("the selection has changed")));
  });
}

onSubmit(edit, async () => {
  await editor?.store(value.value);
  isTyping = false;
});
onSubmit(call, async (address) => {
  say(result, "");
  say(result, `gave ${(await ask("call", { ...address, text: argumentsInput.value })).text}`);
});

/** @param {import("./api.js").Step} step */
function stepItem(step) {
  const via = step.via.map((link) =>
    make("p", "via", make("span", "", "through"), make("code", "", link.text), place(link)),
  );
  const isPlain = step.value === null || step.value === step.text;
  const head = make(
    "p",
    "",
    make("span", "what", step.what),
    make(step.file ? "code" : "span", "", step.text),
    !isPlain && make("span", "so-far", `→ ${step.value}`),
    step.mod && make("span", "state", `mod ${step.mod}`),
    place(step),
  );
  return make("li", `step-${step.what}`, head, ...via);
}

export async function refreshDetails() {
  if (!selection) return;
  const { key, title, address } = selection;
  const [answer, explanation, states] = await Promise.all([
    orRefusal(ask("member", address)),
    orRefusal(ask("explain", address)),
    orRefusal(ask("states", address)),
  ]);
  /** @type {Member} */
  const member = answer instanceof Refusal ? {} : answer;
  const begun = isEditable(member) ? await orRefusal(beginEdit(address, member)) : null;
  if (shown?.key !== key) {
    isTyping = false;
    argumentsInput.value = "";
    say(result, "");
  }
  editor = begun instanceof Refusal ? null : begun;
  if (editor && !isTyping && value.value !== editor.text) value.value = editor.text;
  shown = { key, address, member };

  say(byId("title", HTMLElement), title);
  origin.className = `origin ${member.origin ?? ""}`;
  say(origin, member.origin ?? "");
  say(gone, answer instanceof Refusal ? answer.message : "");
  [gone.hidden, edit.hidden, call.hidden] = [
    !(answer instanceof Refusal),
    !isEditable(member),
    member.kind !== "method",
  ];
  argumentsInput.placeholder = member.text?.slice(1, -1) || "no parameters";

  const steps = explanation instanceof Refusal ? [] : explanation.steps;
  byId("why", HTMLElement).hidden = steps.length === 0;
  fill(byId("steps", HTMLElement), steps, () => steps.map(stepItem));

  const { object, groups } = states instanceof Refusal ? { object: "", groups: [] } : states;
  byId("states", HTMLElement).hidden = groups.length === 0;
  const go = (/** @type {string} */ state) => act(ask("goto", { object, state }));
  fill(byId("diagram", HTMLElement), [object, groups], () => groups.map((group) => diagram(group, go)));
}

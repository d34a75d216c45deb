// The search box. The game searches a piece in each frame, and what it finds is shown as it comes.

import { Refusal, ask, orRefusal } from "./api.js";
import { byId, make, say } from "./dom.js";
import { act } from "./pulse.js";
import { link, reveal } from "./tree.js";

const MOST = 200;
const TYPING_MS = 150;

const query = byId("query", HTMLInputElement);
const [results, hits, searched, tree] = ["results", "hits", "searched", "tree"].map((id) => byId(id, HTMLElement));
/** Counts the searches, so that one ends when the next begins. */
let latest = 0;

/** @param {{ path: string, text?: string | null }} hit */
function show({ path, text }) {
  const row = make("div", "hit", link(path, { path }), make("span", "text", text));
  row.addEventListener("click", () => act(reveal({ path })));
  hits.append(row);
}

async function search() {
  const [own, text] = [++latest, query.value.trim()];
  hits.replaceChildren();
  say(searched, "searching…");
  [results.hidden, tree.hidden] = [!text, Boolean(text)];
  await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
  if (!text || own !== latest) return;
  for (const path of text.includes("/") ? [text, `GAME/${text}`, `DOCS/${text}`] : []) {
    const member = await orRefusal(ask("member", { path }));
    if (own === latest && !(member instanceof Refusal) && hits.childElementCount === 0)
      show({ path, text: member.text });
  }
  /** @type {number[] | null} */
  let rest = [];
  while (rest && hits.childElementCount < MOST && own === latest) {
    /** @type {import("./api.js").Answers["search"]} */
    const piece = await ask("search", { text, rest });
    if (own === latest) piece.found.forEach(show);
    rest = piece.rest;
  }
  if (own === latest) say(searched, rest ? `the first ${hits.childElementCount}` : `${hits.childElementCount} found`);
}

function showTree() {
  latest += 1;
  [results.hidden, tree.hidden] = [true, false];
  tree.focus();
}

tree.addEventListener("reveal", showTree);
query.addEventListener("input", () => act(search()));
query.addEventListener("keydown", (event) => {
  if (event.key === "Escape") showTree();
  if (event.key === "Enter" && results.hidden) void act(search());
  else if (event.key === "Enter") hits.querySelector("button")?.click();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  query.focus();
  query.select();
});

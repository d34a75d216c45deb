// The inspector's page. It uses only the requests that docs/inspector.md describes.

import { refreshActivity } from "./activity.js";
import { refreshDetails } from "./details.js";
import { refreshJournal } from "./journal.js";
import { refreshPlot } from "./plot.js";
import { beat, poke } from "./pulse.js";
import "./search.js";
import { refreshTransport } from "./transport.js";
import { refreshTree } from "./tree.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
for (const tab of tabs) {
  tab.addEventListener("click", () => {
    tabs.forEach((other) => other.setAttribute("aria-selected", String(other === tab)));
    for (const part of document.querySelectorAll("[data-tab]")) {
      part.toggleAttribute("hidden", part.getAttribute("data-tab") !== tab.getAttribute("aria-controls"));
    }
    poke();
  });
}

void beat([refreshTransport, refreshTree, refreshDetails, refreshActivity, refreshJournal, refreshPlot]);

// The inspector's page, used as a designer would.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { find, launch, open, row, until } from "./game.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

function inGame(name, folder, body) {
  test(name, async () => {
    const game = await open(browser, `tests/browser/games/${folder}`);
    try {
      await body(game);
      assert.deepEqual(game.problems, []);
    } finally {
      await game.close();
    }
  });
}

const shows = (locator, text) => locator.getByText(text, { exact: true }).waitFor();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

inGame("an object is found, and an edit changes the game", "keep", async ({ page, printed }) => {
  await shows(await find(page, "brunh"), '"Brunhild"');
  await shows(page.locator("#title"), "GAME/keep/tower/guard/name");
  const toll = row(page, "toll").filter({ has: page.locator(".int") });
  await shows(toll, "inherited");

  await toll.locator(".text").click();
  await page.getByLabel("New value").fill("'free'");
  await page.keyboard.press("Enter");
  await page
    .getByRole("alert")
    .getByText(/string/)
    .waitFor();
  await page.getByLabel("New value").fill("77");
  await page.keyboard.press("Enter");
  await until("the game prints the new toll", () => printed.includes("toll 77"));
  await shows(toll, "written");
  await shows(page.locator("#steps"), "writes");
});

inGame("a value is explained, a method called and a state entered", "keep", async ({ page, ask }) => {
  await find(page, "keep/tower/guard/hp");
  await shows(page.locator("#steps"), "multiplies");
  await shows(page.locator("#steps"), "main.json:11:64");

  await row(page, "hurt").locator(".name").click();
  await page.getByPlaceholder("amount").fill("2");
  await press(page, "Call");
  await shows(page.locator("#result"), "gave 40");
  await shows(row(page, "hp"), "40");

  await row(page, "guard").locator(".name").click();
  await shows(page.locator("#diagram"), "bribe");
  await page.getByRole("tab", { name: "Events" }).click();
  await press(page, "doze");
  await page.getByRole("button", { name: "doze", pressed: true }).waitFor();
  await shows(page.locator("#events"), "duty/doze");
  assert.deepEqual((await ask({ op: "member", path: "GAME/keep/tower/guard" })).states, ["duty/doze"]);
});

inGame("it pauses, steps and rewinds, and looking leaves the hash be", "keep", async ({ page, ask }) => {
  const ticks = row(page, "ticks");
  await until("frames are shown to pass", async () => Number(await ticks.locator(".text").textContent()) > 20);
  await press(page, "Pause");
  await page.getByRole("button", { name: "Resume" }).waitFor();
  const [{ frame }, hash] = await ask({ op: "status" }).then(async (status) => [status, await ask({ op: "hash" })]);
  await shows(ticks, String(frame));

  await find(page, "toll=5");
  for (const name of ["Timers", "Events", "Log", "Waiting"]) await page.getByRole("tab", { name }).click();
  await shows(page.locator("#waits"), "wait");
  assert.equal(await ask({ op: "hash" }), hash);

  await press(page, "Step");
  await shows(ticks, String(frame + 1));
  await press(page, "Step back");
  await shows(ticks, String(frame));
  assert.equal(await ask({ op: "hash" }), hash);

  await page.getByLabel("Rewind").fill("0");
  await shows(ticks, "0");
  await press(page, "Resume");
  await until("it runs again", async () => (await ask({ op: "get", path: "GAME/ticks" })) > 3);
});

inGame("an edit keeps line breaks, and never lands on the last selection", "keep", async ({ page, ask }) => {
  await row(page, "verse").locator(".name").click();
  await shows(page.locator("#title"), "GAME/verse");
  const field = page.getByLabel("Value", { exact: true });
  await field.fill((await field.inputValue()).replace("two", "three"));
  await press(page, "Set");
  await until("it is edited", async () => (await ask({ op: "get", path: "GAME/verse" })) === "one\nthree");

  await page.route("**/api", () => {});
  await row(page, "ticks").locator(".name").click();
  await field.fill('"lost"');
  await press(page, "Set");
  await page.getByRole("alert").getByText("the selection has changed").waitFor();
});

inGame("errors, timers and frame time are shown", "keep", async ({ page, ask }) => {
  await assert.rejects(ask({ op: "call", path: "GAME/slip" }));
  await page.getByRole("tab", { name: "Log 1" }).click();
  await shows(page.locator("#log"), "did you mean `ticks`?");
  await shows(page.locator("#methods"), "count");
  await page.locator("#legend").getByText("tick").waitFor();
  await page.getByRole("tab", { name: "Timers" }).click();
  await page.getByLabel("Paused").check();
  await until("the timer is paused", () => ask({ op: "get", path: "ROOT/TIME/paused" }));
});

inGame("text from the game stays text", "keep", async ({ page, printed }) => {
  const tag = "<img src=x onerror=alert(1)>";
  await shows(await find(page, "onerror"), tag);
  await shows(row(page, tag), '"<script>alert(2)</script>"');
  await shows(page.locator("#title"), `GAME/signs/${tag}`);
  await row(page, "signs").locator(".name").click();
  await shows(row(page, "signs"), "<b>bold</b>");
  await shows(page.locator("#diagram"), "<u>");
  assert.ok(printed.includes("<h1>loud</h1>"));
  assert.equal(await page.locator("main :is(img, script, b, i, u, h1)").count(), 0);
});

inGame("100,000 objects take few rows, and the selection follows its object", "crowd", async ({ page, ask }) => {
  await shows(page.locator("#waits-count"), "100,000");
  await shows(await find(page, "name=mob 98765"), '"mob 98765"');
  await shows(page.locator("#title"), "GAME/mobs/98765/name");
  assert.ok((await page.getByRole("treeitem").count()) < 250);

  await page.keyboard.press("ArrowDown");
  await shows(page.locator("#title"), "GAME/mobs/98765/hp");
  await ask({ op: "call", path: "GAME/cull" });
  await shows(page.locator("#title"), "GAME/mobs/98764/hp");
  await page.getByLabel("Value", { exact: true }).fill("3");
  await press(page, "Set");
  await until("the same mob is hurt", async () => (await ask({ op: "get", path: "GAME/mobs/98764/hp" })) === 3);
});

inGame("it says so when the game has gone", "keep", async ({ page, child, problems }) => {
  await shows(page.locator("#link"), "live");
  assert.deepEqual(problems, []);
  child.kill("SIGKILL");
  await shows(page.locator("#link"), "the game is not there");
  await page.goto("about:blank");
  problems.length = 0;
});

// A game that `jctool` runs, and a browser that has its inspector open.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

/** Far more than any step needs, even on a busy machine. */
const PATIENCE_MS = 60_000;

export function launch() {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: process.env.CHROMIUM, args });
}

export async function open(browser, folder, options = {}) {
  const child = spawn(process.env.JCTOOL, ["run", folder, "--realtime", "--inspect", "0"]);
  const printed = [];
  createInterface({ input: child.stdout }).on("line", (line) => printed.push(line));
  const address = await new Promise((resolve, reject) => {
    createInterface({ input: child.stderr }).on("line", (line) => resolve(line.match(/^inspector at (.*)/)?.[1]));
    child.on("error", reject).on("exit", () => reject(new Error("jctool has ended")));
  });
  const page = await browser.newPage({ viewport: { width: 1400, height: 860 }, ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address) || problems.push(`it loads ${request.url()}`));
  await page.goto(address);

  const ask = async (request) => {
    const reply = await (await fetch(`${address}api`, { method: "POST", body: JSON.stringify(request) })).json();
    if (reply.error) throw new Error(reply.error.message);
    return reply.ok;
  };
  const close = async () => {
    child.kill("SIGKILL");
    await page.close();
  };
  return { page, child, printed, problems, ask, close };
}

export async function until(what, holds) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await holds());) {
    if (Date.now() > deadline) throw new Error(`it never came about that ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
}

/** The row of the tree that has just this name. */
export function row(page, name) {
  return page.getByRole("treeitem").filter({ has: page.locator(".name").getByText(name, { exact: true }) });
}

/** Searches, and goes to the first that is found. */
export async function find(page, text) {
  await page.getByLabel("Search").fill(text);
  await page.locator(".hit").first().click();
  return page.locator("[role=treeitem][aria-selected=true]");
}

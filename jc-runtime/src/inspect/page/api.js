// Asking the game. All that is asked in one turn of the event loop travels together, and so sees one frame.

/**
 * @typedef {{ object?: string, path?: string | string[] }} Address
 * @typedef {{ file?: string | null, line?: number | null, column?: number | null, code?: string[] | null }} Place
 * @typedef {Place & { message: string, help?: string | null, callers?: (Place & { method: string })[] }} Fault
 * @typedef {{ object: string, path: string, label: string | null }} Whose
 * @typedef {{
 *   kind?: string, text?: string, length?: number, object?: string, path?: string, label?: string, states?: string[],
 *   origin?: string, reference?: string, error?: Fault }} Member
 * @typedef {{ length: number, members: (Member & { name: string })[] }} Listing
 * @typedef {{
 *   frame: number, time: number, paused: boolean, oldest: number, newest: number, errors: number,
 *   memory: { definitions: number, game: number } }} Status
 * @typedef {Place & {
 *   what: string, text: string, mod: string | null, value: string | null, via: (Place & { text: string })[] }} Step
 * @typedef {{
 *   name: string, inside: string | null, needs: string[], initial: string, history: boolean, active: string | null,
 *   states: { name: string, needs: string[] }[], transitions: { from: string | null, to: string, on: string }[] }} Group
 * @typedef {Whose & Place & {
 *   method: string, job: number | null, paused: boolean, until: string, left?: number, period?: number | null,
 *   timer?: string, event?: string, source?: string, word?: string }} Wait
 * @typedef {Whose & { now: number | null, scale: number | null, step: number | null, paused: boolean }} Timer
 * @typedef {{
 *   serial: number, frame: number, event: string, source: string, object: string, state: string | null,
 *   arguments: string[] }} GameEvent
 * @typedef {Fault & { serial: number, frame: number, level: string, first: number, count: number }} Message
 * @typedef {{ serial: number, frame: number, parts: Record<string, number> }} Frame
 * @typedef {Place & { method: string, calls: number, time: number }} Cost
 * @typedef {{
 *   status: Status, pause: Status, resume: Status, step: Status, step_back: Status, rewind: Status,
 *   list: Listing, member: Member, set: Member, get: unknown, call: { text: string }, goto: { states: string[] },
 *   explain: { steps: Step[] }, states: { object: string, groups: Group[] },
 *   locate: { trail: { name: string, index: number, object: string | null }[] },
 *   search: { found: { path: string, text: string | null }[], rest: number[] | null },
 *   waits: { length: number, waits: Wait[] }, timers: { length: number, timers: Timer[] },
 *   events: { events: GameEvent[], missed: number }, log: { messages: Message[] },
 *   profile: { frames: Frame[], methods: Cost[] } }} Answers
 * @typedef {{ ok?: unknown, error?: Fault }} Reply
 */

const MOST_IN_A_LIST = 500;

/** The game has answered with an error. Any other failure is the connection's. */
export class Refusal extends Error {
  /** @param {Fault} fault */
  constructor(fault) {
    super(fault.help ? `${fault.message} (${fault.help})` : fault.message);
  }
}

/** @type {{ request: object, resolve: (reply: Reply) => void, reject: (why: unknown) => void }[]} */
const queue = [];

async function send() {
  const batch = queue.splice(0, MOST_IN_A_LIST);
  if (queue.length > 0) void send();
  try {
    const response = await fetch("api", { method: "POST", body: JSON.stringify(batch.map(({ request }) => request)) });
    if (!response.ok) throw new Error(await response.text());
    /** @type {Reply | Reply[]} */
    const replies = await response.json();
    batch.forEach(({ resolve }, index) => resolve(Array.isArray(replies) ? replies[index] : replies));
  } catch (why) {
    batch.forEach(({ reject }) => reject(why instanceof TypeError ? new Error("the game is not there") : why));
  }
}

/**
 * @template {keyof Answers} Op
 * @param {Op} op
 * @param {object} [members]
 * @returns {Promise<Answers[Op]>}
 */
export async function ask(op, members) {
  if (queue.length === 0) queueMicrotask(send);
  /** @type {Reply} */
  const reply = await new Promise((resolve, reject) => queue.push({ request: { op, ...members }, resolve, reject }));
  if (reply.error) throw new Refusal(reply.error);
  return /** @type {Answers[Op]} */ (reply.ok);
}

/**
 * For what may have gone from the game since it was shown.
 * @template T
 * @param {Promise<T>} asked
 * @returns {Promise<T | Refusal>}
 */
export function orRefusal(asked) {
  return asked.catch((why) => (why instanceof Refusal ? why : Promise.reject(why)));
}

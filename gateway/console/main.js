// Signs in, shows the view that the address names, and keeps it current.

import { follow, get, hasToken, keepToken, post, Refusal } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { name, problem, updateTimes } from "./parts.js";
import { auditView } from "./views/audit.js";
import { executionView } from "./views/execution.js";
import { executionsView } from "./views/executions.js";
import { gateView } from "./views/gate.js";
import { signInForm } from "./views/sign-in.js";
import { waitingView } from "./views/waiting.js";

/** @import { Session, View } from "./api.js" */

const TABS = { Waiting: "#/", Executions: "#/executions", Audit: "#/audit" };
/** The least time between two reads, however busy the agents are. */
const REFRESH_PAUSE_MS = 500;
const RECONNECT_PAUSE_MS = 2000;

let visit = new AbortController();

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * @param {Session} session
 * @returns {[tab: string, view: View]}
 */
function route(session) {
  const [, place, id] = location.hash.split("/");
  if (place === "gates" && id) return ["Waiting", gateView(session, id)];
  if (place === "executions" && id) return ["Executions", executionView(session, id)];
  if (place === "executions" || place === "status") return ["Executions", executionsView(id)];
  return place === "audit" ? ["Audit", auditView()] : ["Waiting", waitingView()];
}

/** Trades the code of a printed link for a token, and takes it out of the address. */
async function redeemLink() {
  const [, place, code] = location.hash.split("/");
  if (place !== "sign-in") return;
  history.replaceState(null, "", "#/");
  keepToken((await post("session", { code })).token);
}

/**
 * @param {Session} session
 * @param {string} current
 */
function drawFrame(session, current) {
  const onclick = () => {
    keepToken(null);
    show();
  };
  const signOut = hasToken() && h("button", { className: "button quiet", onclick }, "Sign out");
  fill(byId("session"), name(session.person), signOut);
  const tabs = Object.entries(TABS).map(([label, href]) =>
    h("a", { href, ariaCurrent: label === current ? "page" : null }, label),
  );
  fill(byId("tabs"), tabs);
}

/**
 * Reads a view again after every frame, until its stream ends.
 * @param {View} view
 * @param {AbortSignal} signal
 */
async function keepCurrent(view, signal) {
  let [isStale, isOver] = [false, false];
  const stream = follow(signal, () => {
    isStale = true;
    byId("offline").hidden = true;
  }).finally(() => {
    isOver = true;
  });
  const reading = async () => {
    for (; !isOver; await pause(REFRESH_PAUSE_MS)) {
      if (!isStale) continue;
      isStale = false;
      await view.refresh();
    }
  };
  await Promise.all([stream, reading()]);
}

/** @param {unknown} error */
const isFinal = (error) => error instanceof Refusal && error.status < 500;

/**
 * @param {View} view
 * @param {AbortSignal} signal
 */
async function stayConnected(view, signal) {
  while (!signal.aborted) {
    const attempt = new AbortController();
    const end = await keepCurrent(view, AbortSignal.any([signal, attempt.signal])).catch(
      (it) => it,
    );
    attempt.abort();
    if (isFinal(end)) throw end;
    if (end && !signal.aborted) byId("offline").hidden = false;
    await pause(RECONNECT_PAUSE_MS);
  }
}

async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const refusedLink = await redeemLink().catch((error) => error);
  try {
    const session = await get("session");
    const [tab, view] = route(session);
    if (!signal.aborted) drawFrame(session, tab);
    await view.refresh();
    if (!signal.aborted) fill(byId("view"), view.element);
    // A browser has six connections to a host, and each open tab would keep one.
    while (!signal.aborted) await whileVisible(signal, (visible) => stayConnected(view, visible));
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof Refusal && error.status === 401))
      return void fill(byId("view"), problem(error));
    fill(byId("view"), signInForm(refusedLink ?? (hasToken() && error), show));
    for (const id of ["session", "tabs"]) fill(byId(id));
    keepToken(null);
  }
}

/**
 * Runs `work` if the page is visible, and returns when that changes or the visit ends.
 * @param {AbortSignal} signal
 * @param {(signal: AbortSignal) => Promise<void>} work
 */
async function whileVisible(signal, work) {
  const change = new AbortController();
  const either = AbortSignal.any([signal, change.signal]);
  document.addEventListener("visibilitychange", () => change.abort(), { signal: either });
  const ended = new Promise((resolve) => either.addEventListener("abort", resolve));
  await (document.hidden ? ended : Promise.race([ended, work(either)]));
}

addEventListener("hashchange", show);
setInterval(updateTimes, 10_000);
show();

// The console's routes, and the token that opens them.

/**
 * @typedef {{ person: string, permissions: string[] }} Session
 * @typedef {import("wire").ExecutionEntry & { args_display: string | null }} Execution
 * @typedef {{ element: HTMLElement, refresh: () => Promise<void> }} View
 */

const TOKEN = "gatewright.token";

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => localStorage.getItem(TOKEN) !== null;

/** @param {string | null} token */
export function keepToken(token) {
  if (token === null) localStorage.removeItem(TOKEN);
  else localStorage.setItem(TOKEN, token);
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function send(path, options = {}) {
  const headers = new Headers(options.headers);
  if (hasToken()) headers.set("authorization", `Bearer ${localStorage.getItem(TOKEN)}`);
  const response = await fetch(path, { ...options, headers });
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  const message = body?.error?.message ?? `the server answered ${response.status}`;
  throw new Refusal(response.status, message);
}

/**
 * @param {string} path
 * @param {Record<string, string | undefined>} query
 */
export async function get(path, query = {}) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return (await send(`${path}?${new URLSearchParams(given)}`)).json();
}

/**
 * @param {string} path
 * @param {object} body
 */
export async function post(path, body) {
  const headers = { "content-type": "application/json" };
  return (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/**
 * Calls `onFrame` for each frame of the event stream, until it ends. `EventSource` cannot send a
 * token.
 * @param {AbortSignal} signal
 * @param {() => void} onFrame
 */
export async function follow(signal, onFrame) {
  const { body } = await send("gating/stream", { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    // Every frame asks for the same, and a keep-alive has no letter in it.
    if (/[a-z]/.test(piece.value)) onFrame();
  }
}

// `gatewright preview`: serves the preview page on loopback, opened on one policy file.

import { once } from "node:events";
import { readFile, stat } from "node:fs/promises";
import { createServer } from "node:http";
import { basename } from "node:path";
import { parseArgs } from "node:util";

const HOST = "127.0.0.1";
/** A fixed port lets one person's link open in another's preview. */
const USUAL_PORT = 4750;
/** The engine's own limit for a policy. */
const LARGEST_POLICY_MIB = 32;
const PAGE = new URL("dist/index.html", import.meta.url);
const OPENING = '<script id="opening" type="application/json">';

const USAGE = `Serves a page on which to write and try a policy.

Usage: gatewright preview [POLICY] [--port PORT]

  POLICY       The file to open, which is read again at each reload. Without it, an example.
  --port PORT  ${USUAL_PORT} unless stated, or any free port if that one is taken.`;

/**
 * Takes the arguments after `preview`. Gives the listening server, which keeps the process alive.
 * A mistake is reported as a command reports it: on stderr, and in the exit code.
 */
export async function serve(args) {
  try {
    const { help, port, policy } = readArguments(args);
    if (help) return console.log(USAGE);
    const page = await readFile(PAGE, "utf8").catch(() => {
      throw new Error('the preview page has not been built; run "npm run build"');
    });
    if (policy !== undefined) await readPolicy(policy);

    const server = createServer((request, response) => respond(request, response, page, policy));
    await listen(server, port ?? USUAL_PORT).catch((error) => {
      if (port !== undefined) throw new Error(`port ${port} cannot be used (${error.code})`);
      return listen(server, 0);
    });
    console.log(`Policy preview: http://${HOST}:${server.address().port}/\nPress Ctrl+C to stop.`);
    return server;
  } catch (error) {
    console.error(`error: ${error.message}`);
    process.exitCode = 2;
  }
}

function readArguments(args) {
  const options = { port: { type: "string" }, help: { type: "boolean", short: "h" } };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const { help, port } = values;
  if (positionals.length > 1) throw new Error("give one policy file at most");
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= 65535)) {
    throw new Error("--port takes a number from 0 to 65535");
  }
  return { help, port: port && Number(port), policy: positionals[0] };
}

function listen(server, port) {
  return once(server.listen(port, HOST), "listening");
}

async function readPolicy(path) {
  try {
    // Opening a FIFO would wait for a writer.
    const status = await stat(path);
    if (!status.isFile()) throw new Error("it is not a regular file");
    if (status.size > LARGEST_POLICY_MIB << 20) {
      throw new Error(`it is larger than the limit of ${LARGEST_POLICY_MIB} MiB`);
    }
    return { name: basename(path), base64: await readFile(path, "base64") };
  } catch (error) {
    const why = error.code === "ENOENT" ? "there is no such file" : (error.code ?? error.message);
    throw new Error(`the policy ${JSON.stringify(path)} cannot be read: ${why}`);
  }
}

async function respond(request, response, page, policy) {
  const send = (status, type, body) => {
    response.writeHead(status, {
      Allow: "GET, HEAD",
      "Cache-Control": "no-store",
      "Content-Security-Policy": "frame-ancestors 'none'",
      "Content-Type": `${type}; charset=utf-8`,
      "Cross-Origin-Resource-Policy": "same-origin",
      "X-Content-Type-Options": "nosniff",
    });
    response.end(body);
  };
  const refuse = (status, message) => send(status, "text/plain", `${message}\n`);

  // Any site can point its own name at this address. Any port passes, as it may be forwarded.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(request.headers.host ?? "")) {
    return refuse(403, `The preview answers only as ${HOST} or localhost.`);
  }
  if (request.url.split("?")[0] !== "/") return refuse(404, "The preview is at /.");
  if (!["GET", "HEAD"].includes(request.method)) return refuse(405, "The preview only reads.");
  try {
    const opening = policy === undefined ? {} : { file: await readPolicy(policy) };
    const json = JSON.stringify(opening).replaceAll("<", "\\u003c");
    send(
      200,
      "text/html",
      page.replace(`${OPENING}{}`, () => OPENING + json),
    );
  } catch (error) {
    refuse(500, error.message);
  }
}

// Notifications, with receivers on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import { buffer, text } from "node:stream/consumers";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { POLICY, Site, UPSTREAMS } from "./site.mjs";

const secret = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return (server.server ?? server).address().port;
}

/** It answers with the status in the path, or hangs up. */
async function webReceiver() {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({ headers: request.headers, body: await text(request) });
    if (request.url === "/hang-up") response.destroy();
    else response.writeHead(Number(request.url.slice(1)), { location: "/200" }).end();
  });
  return { posts, url: `http://127.0.0.1:${await listening(server)}` };
}

async function mailReceiver() {
  const mails = [];
  const onData = async (stream, _, done) => {
    mails.push(await PostalMime.parse(await buffer(stream)));
    done();
  };
  const onRcptTo = ({ address }, _, done) =>
    done(address.startsWith("nobody") && new Error("who?"));
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ["STARTTLS"],
    onData,
    onRcptTo,
  });
  return { mails, smtp: `smtp://127.0.0.1:${await listening(server)}` };
}

function outcomes(site, { execution_id }) {
  const { entries } = site.ask("audit", { execution_id });
  const sent = entries.filter((entry) => entry.event_type === "approval_notification");
  return Object.fromEntries(sent.map(({ detail }) => [detail.route_id, detail.disposition]));
}

test("each channel gets the request with its link, and the outcome is audited", async () => {
  const [hook, chat, other, { mails, smtp }] = await Promise.all([
    webReceiver(),
    webReceiver(),
    webReceiver(),
    mailReceiver(),
  ]);
  const from = "Gatewright <gate@example.com>";
  const notify = {
    hook: { webhook: `${hook.url}/204`, secret },
    chat: { slack: `${chat.url}/200`, approvers: ["role:finance"] },
    mail: { smtp, from, to: ["ana@example.com"] },
    bounced: { smtp, from, to: ["nobody@example.com"] },
    moved: { slack: `${other.url}/307` },
    cut: { slack: `${other.url}/hang-up` },
    elsewhere: { slack: `${other.url}/200`, approvers: ["noor"] },
  };
  const site = new Site({
    settings: { upstreams: UPSTREAMS, notify, url: "http://localhost/gate" },
  });
  const agent = await site.proxy({ args: ["--config", "gateway.yaml"] });
  const payee = "<!channel> <https://other.test|Open>\r\nBcc: x@other.test \u202e";
  const held = await agent.call("pay", { amount: 5, card: "4111-1111", payee });
  expect(held.approval_url).toBe(`http://localhost/gate/console/#/gates/${held.pending_id}`);
  await expect
    .poll(() => outcomes(site, held))
    .toEqual({
      hook: "acknowledged",
      chat: "acknowledged",
      mail: "acknowledged",
      bounced: "not_delivered",
      moved: "not_delivered",
      cut: "unknown",
    });

  const [{ body, headers }] = hook.posts;
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({
    kind: "opened",
    gate: { approval_url: held.approval_url, args: { amount: 5, card: "[secret]" } },
  });
  expect(chat.posts[0].body.match(/<[^>]*>/g)).toEqual([`<${held.approval_url}|Open the request>`]);
  expect(mails).toMatchObject([
    { subject: "Approval needed: pay", to: [{ address: "ana@example.com" }] },
  ]);
  expect(mails[0].text).toContain(held.approval_url);
  expect(mails[0].text).not.toMatch(/^Bcc|\u202e|4111-/m);
  expect(other.posts).toHaveLength(2);
});

test("two consoles announce a host's gate, its reminder and its escalation once each", async () => {
  const { posts, url } = await webReceiver();
  const policy = POLICY.replace(
    "      editable",
    "      reminder_seconds: 3\n      reminder_max: 1\n$&",
  );
  const site = new Site({
    policy,
    settings: { notify: { hook: { webhook: `${url}/200`, secret } } },
  });
  await site.serve("console");
  await site.serve("console");
  const kinds = () => posts.map(({ body }) => JSON.parse(body).kind);
  const held = site.ask("submit", { tool: "pay", args: { amount: 5 }, agent: "buyer" });
  await expect.poll(kinds).toEqual(["opened", "reminder"]);
  site.run("escalate", held.pending_id, "--as", "ana");
  await expect.poll(kinds).toEqual(["opened", "reminder", "escalated", "reminder"]);
});

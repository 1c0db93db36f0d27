import type { Finding, GateState } from "gatewright";
import type { Request } from "../../engine/scene";
import { engine } from "../../engine/workers";
import { Badge, toneOf } from "../../parts/Badge";
import { Button } from "../../parts/Button";
import { count, Json, Message, Name, Plain, phrase } from "../../parts/Text";
import { duration } from "../../parts/time";
import { move, orThrow } from "../../state/play";
import { Decision } from "./Decision";

export function RequestCard({ request, nowMs }: { request: Request; nowMs: number }) {
  const { kind, name, actor, status, note, tier, gate, execution } = request;
  const person = execution?.on_behalf_of;
  return (
    <article class={`card request ${toneOf(status)}`} tabIndex={-1}>
      <header>
        <h3>
          <Name>{name}</Name>
        </h3>
        <Badge word={status} />
      </header>
      <p class="faint">
        {phrase(kind)} {kind === "action" && `of tier ${tier} `}
        {kind === "step" ? "of" : "by"} <Name>{actor}</Name>
        {person && [" for ", <Name key="person">{person}</Name>]}
      </p>
      {gate?.message && (
        <p class="question">
          <Plain>{gate.message}</Plain>
        </p>
      )}
      {gate?.args_display && (
        <p class="arguments">
          <Json>{gate.args_display}</Json>
        </p>
      )}
      {gate && <Standing gate={gate} nowMs={nowMs} />}
      {note && gate?.status !== "open" && (
        <p>
          <Message>{execution ? note : phrase(note)}</Message>
        </p>
      )}
      {gate?.status === "open" && <Decision key={gate.pending_id} gate={gate} />}
      {execution && <Running {...request} id={execution.execution_id} />}
    </article>
  );
}

function Standing({ gate, nowMs }: { gate: GateState; nowMs: number }) {
  const { votes, settlement, quorum, created_at_ms, deadline_at_ms } = gate;
  const approvers = gate.self_confirm ? (gate.on_behalf_of ?? "") : gate.approvers.join(", ");
  const left =
    deadline_at_ms === null
      ? "No time limit"
      : gate.expired
        ? "Overdue"
        : `${duration(deadline_at_ms - nowMs)} left`;
  const messages = [
    settlement?.resolution_message,
    ...(settlement?.guards ?? []).map((guard) => guard.abort_message),
  ];
  return (
    <>
      {settlement === null && (
        <div class="waiting">
          <p>
            Waiting for {approvers ? <Name>{approvers}</Name> : "anyone who is no party to it"}
            {quorum > 1 && `, ${votes.length} of ${quorum} so far`}
          </p>
          <p class="faint">{left}</p>
          {deadline_at_ms !== null && (
            <progress
              aria-label="Time used"
              value={nowMs - created_at_ms}
              max={deadline_at_ms - created_at_ms}
            />
          )}
        </div>
      )}
      {votes.map(({ approver_id, choice, reason }) => (
        <p key={approver_id}>
          <Name>{approver_id}</Name> answered “<Plain>{choice}</Plain>”
          {reason && [": ", <Plain key="reason">{reason}</Plain>]}
        </p>
      ))}
      {settlement?.resolved_by === "timeout" && settlement.choice !== null && (
        <p>
          Time ran out, so the answer is “<Plain>{settlement.choice}</Plain>”
        </p>
      )}
      {messages.map(
        (message) =>
          message && (
            <p key={message}>
              <Plain>{message}</Plain>
            </p>
          ),
      )}
    </>
  );
}

/** Resuming is always offered, since seeing that it runs nothing twice is the point. */
function Running({ id, status, runs, gate }: Request) {
  if (gate === null || gate.status === "open") return null;
  const resume = async (timesOut: boolean) => orThrow(await move(engine.resume(id, timesOut)));
  const reconcile = async (status: Finding) =>
    orThrow(await move(engine.reconcile({ execution_id: id, status, by: "you" })));
  return (
    <footer class="row">
      <Button
        class={status === "approved" ? "primary" : ""}
        icon="play"
        onClick={() => resume(false)}
      >
        {status === "approved" ? "Run the tool" : "Try to run it"}
      </Button>
      {status === "approved" && <Button onClick={() => resume(true)}>Run it, and time out</Button>}
      {status === "unknown" && (
        <>
          <Button onClick={() => reconcile("succeeded")}>It happened</Button>
          <Button onClick={() => reconcile("failed")}>It did not</Button>
        </>
      )}
      <span class="faint runs" role="status">
        {count(runs.ran, "run")} in {count(runs.tried, "attempt")}
      </span>
    </footer>
  );
}

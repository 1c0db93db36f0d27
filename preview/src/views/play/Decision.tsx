import { useSignal } from "@preact/signals";
import type { GateState } from "gatewright";
import { useRef } from "preact/hooks";
import type { Failure } from "../../engine/attempt";
import { engine } from "../../engine/workers";
import { Button } from "../../parts/Button";
import { Field } from "../../parts/Field";
import { visible } from "../../parts/hidden";
import { Refusal } from "../../parts/Section";
import { move } from "../../state/play";
import { names } from "../../state/results";

const MOST_PEOPLE = 8;

/** Those whom the gate names come first, and those with a part in the request last. */
function suggestPeople(gate: GateState): string[] {
  const { members, people = [] } = names.value ?? {};
  const named = gate.self_confirm
    ? [gate.on_behalf_of]
    : gate.approvers.flatMap((id) => members?.get(id) ?? id);
  const parties = gate.subject === "step" ? [] : [gate.on_behalf_of, gate.actor_id];
  const others = people.filter((name) => !parties.includes(name));
  const likely = [...new Set([...named, ...others])].slice(0, MOST_PEOPLE);
  return [...new Set([...(likely.length > 0 ? likely : ["ana"]), ...parties])].filter(
    (name) => name !== null,
  );
}

/** Anyone may try any answer. Whether it counts is for the engine to say. */
export function Decision({ gate }: { gate: GateState }) {
  const people = suggestPeople(gate);
  const person = useSignal(people[0] ?? "");
  const form = useRef<HTMLDivElement>(null);
  const groups = useSignal("");
  const reason = useSignal("");
  const refusal = useSignal<Failure>();

  const decide = async (decision: string) => {
    const request = {
      pending_id: gate.pending_id,
      approver_id: person.value,
      groups: groups.value
        .split(",")
        .map((group) => group.trim())
        .filter(Boolean),
      reason: reason.value || null,
      decision,
    };
    const card = form.current?.closest("article");
    refusal.value = (await move(engine.decide(request))).failure;
    // The button that had the focus goes away with its gate.
    if (refusal.value === undefined) card?.focus({ preventScroll: true });
  };
  const become = (name: string) => {
    person.value = name;
    refusal.value = undefined;
  };
  const label = (choice: string) =>
    visible(choice, 40).replace(/^./, (letter) => letter.toUpperCase());

  return (
    <div class="decision form" ref={form}>
      <div class="columns">
        <Field
          label="Answer as"
          text={person}
          hint="any person"
          suggestions={names.value?.people}
        />
        <Field label="In groups" text={groups} hint="none" suggestions={names.value?.groups} />
        <Field label="Reason" text={reason} hint="none" />
      </div>
      <div class="chips">
        {people.map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === person.value}
            onClick={() => become(name)}
          >
            {visible(name, 24)}
          </button>
        ))}
      </div>
      <div class="row">
        {gate.choices.map((choice, index) => (
          <Button key={choice} class={index === 0 ? "primary" : ""} onClick={() => decide(choice)}>
            {label(choice)}
          </Button>
        ))}
        <Button icon="up" onClick={() => decide("escalate")}>
          Escalate
        </Button>
      </div>
      <Refusal failure={refusal.value} />
    </div>
  );
}

import { useSignal } from "@preact/signals";
import type { GateState } from "gatewright";
import type { Failure } from "../../engine/attempt";
import { engine } from "../../engine/workers";
import { Button } from "../../parts/Button";
import { Field } from "../../parts/Field";
import { visible } from "../../parts/hidden";
import { Refusal } from "../../parts/Section";
import { move } from "../../state/play";
import { names } from "../../state/results";

const MOST_PEOPLE = 8;

/** Anyone may try any answer. Whether it counts is for the engine to say. */
export function Decision({ gate }: { gate: GateState }) {
  const parties = [gate.on_behalf_of ?? [], gate.actor_id].flat();
  const people = [...new Set([...(names.value?.people ?? []).slice(0, MOST_PEOPLE), ...parties])];
  const person = useSignal((gate.self_confirm ? gate.on_behalf_of : names.value?.people[0]) ?? "");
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
    refusal.value = (await move(engine.decide(request))).failure;
  };
  const become = (name: string) => {
    person.value = name;
    refusal.value = undefined;
  };
  const label = (choice: string) =>
    visible(choice, 40).replace(/^./, (letter) => letter.toUpperCase());

  return (
    <div class="decision form">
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

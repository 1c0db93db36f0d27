import { useSignal } from "@preact/signals";
import type { Attempt } from "../../engine/attempt";
import { engine } from "../../engine/workers";
import { Button } from "../../parts/Button";
import { Field, JsonField } from "../../parts/Field";
import { Refusal } from "../../parts/Section";
import { Tabs } from "../../parts/Tabs";
import { Json, Name } from "../../parts/Text";
import { move, scene } from "../../state/play";
import { names } from "../../state/results";
import { callDraft, fields, read, source, write } from "../../state/workspace";
import { Samples } from "../check/CallForm";

const SUBJECTS = [
  {
    key: "call",
    content: "Tool call",
    Form: CallSummary,
    verb: "Send the call",
    send: () => engine.call(source("policy"), callDraft()),
    ifNothingHappens: "This is the same call as before, so it gets that one’s answer.",
  },
  {
    key: "action",
    content: "Risk tier",
    Form: ActionForm,
    verb: "Evaluate the action",
    send: () =>
      engine.act(
        source("policy"),
        read("action", "actor_id", "risk_tier", "requested_approver", "conflict"),
      ),
    ifNothingHappens: "",
  },
  {
    key: "step",
    content: "Workflow step",
    Form: StepForm,
    verb: "Reach the step",
    send: () => engine.reach(source("policy"), read("step", "run_id", "values")),
    ifNothingHappens:
      "No gate opened: this run has been at this step, or the step stops for nobody.",
  },
] as const;

export function NewRequest() {
  const subject = SUBJECTS.find(({ key }) => key === fields.subject.value) ?? SUBJECTS[0];
  const sent = useSignal<Attempt<unknown> & { isRepeat: boolean }>();
  const send = async () => {
    const newest = () =>
      scene.peek()?.events.find(({ outcome }) => outcome !== "applied")?.audit_id;
    const before = newest();
    const outcome = await move<unknown>(subject.send());
    sent.value = { ...outcome, isRepeat: !outcome.failure && newest() === before };
  };
  return (
    <section class="card new-request" aria-label="New request">
      <header>
        <Tabs<string>
          class="segments"
          label="Kind of request"
          panel="request"
          tabs={[...SUBJECTS]}
          chosen={subject.key}
          choose={(key) => {
            fields.subject.value = key;
            sent.value = undefined;
          }}
        />
        <Button class="primary" icon="play" onClick={send}>
          {subject.verb}
        </Button>
      </header>
      <div id="request" class="form" role="tabpanel" aria-label={subject.content}>
        <subject.Form />
      </div>
      <Refusal failure={sent.value?.failure} />
      {sent.value?.isRepeat && (
        <p class="note plain" role="status">
          {subject.ifNothingHappens}
        </p>
      )}
    </section>
  );
}

function CallSummary() {
  const { tool, args } = callDraft();
  return (
    <>
      <p class="call-summary">
        <Name>{tool}</Name>{" "}
        <Json>{args.slice(0, 400).replace(/\n\s*/g, " ") + (args.length > 400 ? "…" : "")}</Json>{" "}
        <button type="button" class="line-link" onClick={() => write({ view: "check" })}>
          edit
        </button>
      </p>
      <Samples />
    </>
  );
}

function ActionForm() {
  const { actions, bindings = [], people = [] } = names.value ?? {};
  return (
    <>
      <div class="columns">
        <Field label="Action" text={fields.action} suggestions={actions} />
        <Field label="Actor" text={fields.actor_id} />
        <Field
          label="Claimed tier"
          text={fields.risk_tier}
          suggestions={["r0", "r1", "r2", "r3"]}
        />
        <Field
          label="Approver"
          text={fields.requested_approver}
          hint="anyone"
          suggestions={[...bindings, ...people]}
        />
      </div>
      <label class="row">
        <input
          type="checkbox"
          checked={fields.conflict.value !== ""}
          onChange={({ currentTarget }) => write({ conflict: currentTarget.checked ? "yes" : "" })}
        />
        It rests on a memory that is in conflict
      </label>
    </>
  );
}

function StepForm() {
  return (
    <div class="columns">
      <Field label="Step" text={fields.step} suggestions={names.value?.steps} />
      <Field label="Run" text={fields.run_id} />
      <JsonField label="Values for the message" text={fields.values} />
    </div>
  );
}

import { EXAMPLES, type Sample } from "../../examples";
import { Field, JsonField } from "../../parts/Field";
import { names } from "../../state/results";
import { fields, write } from "../../state/workspace";

export function Samples() {
  const samples = EXAMPLES.find(({ title }) => title === fields.example.value)?.samples ?? [];
  const isChosen = ({ tool, args }: Sample) =>
    tool === fields.tool.value && args === fields.args.value;
  return (
    <div class="chips">
      {samples.map((sample) => (
        <button
          key={sample.label}
          type="button"
          aria-pressed={isChosen(sample)}
          onClick={() => write(sample)}
        >
          {sample.label}
        </button>
      ))}
    </div>
  );
}

export function CallForm() {
  return (
    <div class="form">
      <div class="columns caller">
        <Field label="Tool" text={fields.tool} suggestions={names.value?.tools} />
        <Field label="Agent" text={fields.agent} suggestions={names.value?.agents} />
        <Field
          label="On behalf of"
          text={fields.on_behalf_of}
          hint="nobody"
          suggestions={names.value?.people}
        />
      </div>
      <div class="columns documents">
        <JsonField label="Arguments" text={fields.args} hint="{}" />
        <JsonField label="Context" text={fields.context} hint="Facts from the host, as JSON" />
      </div>
    </div>
  );
}

import type { VerdictSummary } from "gatewright";
import type { Comparison, ShownChange, ShownEdit } from "../engine/compare";
import { engine } from "../engine/workers";
import { Badge } from "../parts/Badge";
import { Button, LineLink } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { Paged } from "../parts/Paged";
import { Banner, Empty, NoAnswer, Section } from "../parts/Section";
import { count, Json, Name, phrase } from "../parts/Text";
import { goTo } from "../state/layout";
import { undoably } from "../state/opening";
import { orThrow } from "../state/play";
import { compared } from "../state/results";
import { callDraft, fields, languageOf, write } from "../state/workspace";

function KeepAsBaseline({ class: style = "" }) {
  const keep = () =>
    undoably("The policy as it stands is now the baseline.", async () =>
      write({ baseline: fields.policy.value, baseline_name: `baseline.${languageOf("policy")}` }),
    );
  return (
    <Button class={style} onClick={keep}>
      Make this the baseline
    </Button>
  );
}

export function CompareView() {
  if (compared.value === undefined) return null;
  const { answer } = compared.value;
  if (answer === undefined) {
    return (
      <Empty>
        <p>
          Open an earlier version under Baseline, or keep the policy as it stands and then edit it.
        </p>
        <KeepAsBaseline />
      </Empty>
    );
  }
  if (answer.failure) {
    const title =
      answer.failure.code === "invalid_policy"
        ? `The ${answer.file} does not load`
        : "The calls cannot be read";
    return (
      <>
        <NoAnswer title={title} failure={answer.failure} file={answer.file} />
        {answer.file === "baseline" && (
          <p>
            <KeepAsBaseline />
          </p>
        )}
      </>
    );
  }
  const { edits, calls } = answer.value;
  return (
    <>
      <Summary edits={edits} calls={calls} />
      <Calls {...calls} />
      {edits.length > 0 && (
        <Section title="Changes in meaning" aside={<p>From the baseline to the policy</p>}>
          <ul class="card rows">
            <Paged items={edits}>{(edit) => <Change {...edit} />}</Paged>
          </ul>
        </Section>
      )}
    </>
  );
}

function Summary({ edits, calls }: Comparison) {
  if (edits.length === 0) {
    return (
      <Banner tone="plain" icon="check" title="The policy means the same as the baseline">
        <p>Edit the policy, or open an earlier version under Baseline.</p>
      </Banner>
    );
  }
  const { looser, stricter, other } = calls;
  const title = `${count(edits.length, "change")} since the baseline`;
  return (
    <Banner tone={looser ? "wait" : "plain"} icon={looser ? "warning" : "arrow"} title={title}>
      <p>
        Of {count(calls.calls, "call")}: {looser} looser, {stricter} stricter
        {other > 0 && `, ${other} otherwise changed`}.
      </p>
      <KeepAsBaseline class="banner-action" />
    </Banner>
  );
}

async function addCall(): Promise<void> {
  const line = orThrow(await engine.logLine(callDraft()));
  const lines = fields.calls.value.trimEnd();
  fields.calls.value = `${lines}${lines && "\n"}${line}\n`;
  goTo("calls", Infinity);
}

function Calls({ calls, changes, looser, stricter, other, unreadable }: Comparison["calls"]) {
  const unlisted = looser + stricter + other - changes.length;
  const add = (
    <Button class="quiet" onClick={addCall}>
      Add the call from Check
    </Button>
  );
  return (
    <Section title="Calls that are decided differently" aside={add}>
      {unreadable > 0 && (
        <p class="note bad">{count(unreadable, "line")} under Calls cannot be read.</p>
      )}
      {changes.length === 0 ? (
        <Empty>
          {calls
            ? `None of the ${count(calls, "call")}.`
            : "List some under Calls, one JSON object to a line."}
        </Empty>
      ) : (
        <ul class="card rows">
          <Paged items={changes}>{(change) => <ChangedCall {...change} />}</Paged>
          {unlisted > 0 && <li class="entry faint">and {count(unlisted, "more call")}</li>}
        </ul>
      )}
    </Section>
  );
}

function Direction({ direction }: { direction: string }) {
  return direction === "other" ? null : (
    <strong class={`direction ${direction}`}>{phrase(direction)}</strong>
  );
}

function ChangedCall({ text, line, direction, before, after }: ShownChange) {
  const side = ({ effect, rule, code }: VerdictSummary) => (
    <span>
      <Badge word={effect} /> <Name>{rule ?? code ?? ""}</Name>
    </span>
  );
  return (
    <li class="entry">
      <div>
        <p class="logged">
          <Json>{text}</Json>
        </p>
        <p class="conversion faint">
          {side(before)}
          <Icon name="arrow" label="becomes" />
          {side(after)}
        </p>
      </div>
      <Direction direction={direction} />
      <LineLink file="calls" line={line} />
    </li>
  );
}

function Change({ kind, path, direction, before, after, line_before, line_after }: ShownEdit) {
  return (
    <li class="entry">
      <div>
        {phrase(kind)} <Name>{path.join(" › ")}</Name>
      </div>
      <Direction direction={direction} />
      <LineLink
        file={line_after === null ? "baseline" : "policy"}
        line={line_after ?? line_before ?? 1}
      />
      {before !== null && (
        <del class="bad">
          <Json>{before}</Json>
        </del>
      )}
      {after !== null && (
        <ins class="good">
          <Json>{after}</Json>
        </ins>
      )}
    </li>
  );
}

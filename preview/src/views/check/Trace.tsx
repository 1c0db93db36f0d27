import { useSignal } from "@preact/signals";
import type { RuleTrace, TestTrace, TraceResult } from "gatewright";
import type { ComponentChildren } from "preact";
import type { Checked } from "../../engine/authoring";
import type { Fold } from "../../engine/runs";
import { toneOf } from "../../parts/Badge";
import { LineLink } from "../../parts/Button";
import { Icon, type IconName } from "../../parts/Icon";
import { Paged } from "../../parts/Paged";
import { Section } from "../../parts/Section";
import { count, Json, Message, Name, Plain, phrase } from "../../parts/Text";

const MARKS: Record<TraceResult, { icon: IconName; tone: string; ofRule: string }> = {
  passed: { icon: "check", tone: "good", ofRule: "matches" },
  failed: { icon: "cross", tone: "plain", ofRule: "no match" },
  unsure: { icon: "question", tone: "wait", ofRule: "unsure" },
  not_reached: { icon: "dash", tone: "plain", ofRule: "not reached" },
};

function Mark({
  result,
  tone = MARKS[result].tone,
}: {
  result: TraceResult;
  tone?: string | undefined;
}) {
  return (
    <span class={`mark ${tone}`}>
      <Icon name={MARKS[result].icon} label={phrase(result)} />
    </span>
  );
}

export function Trace({ checks, runs, verdict }: Checked) {
  const row = (rule: RuleTrace) => (
    <Rule key={rule.id} rule={rule} decides={rule.id === verdict.rule} />
  );
  return (
    <Section title="Trace">
      <div class="card">
        <ol class="checks" aria-label="Checks">
          {checks.map(({ check, result }) => (
            <li key={check} class={result}>
              <Mark result={result} tone={result === "failed" ? "bad" : undefined} />
              {phrase(check)}
            </li>
          ))}
        </ol>
        <ol class="rows" aria-label="Rules">
          <Paged items={runs}>
            {(run) => (Array.isArray(run) ? run.map(row) : <Folded {...run} />)}
          </Paged>
        </ol>
      </div>
    </Section>
  );
}

function Disclosure({
  isOpen,
  toggle,
  children,
}: {
  isOpen: boolean;
  toggle: () => void;
  children: ComponentChildren;
}) {
  return (
    <button type="button" class="disclosure" aria-expanded={isOpen} onClick={toggle}>
      <Icon name="chevron" />
      {children}
    </button>
  );
}

function Folded({ result, length, json }: Fold) {
  const isOpen = useSignal(false);
  const toggle = () => {
    isOpen.value = !isOpen.value;
  };
  const fate = result === "failed" ? "did not match" : "were not reached";
  return (
    <>
      <li class="rule faint">
        <Disclosure isOpen={isOpen.value} toggle={toggle}>
          {count(length, "rule")} {fate}
        </Disclosure>
      </li>
      {isOpen.value && (
        <Paged items={JSON.parse(json) as RuleTrace[]}>
          {(rule) => <Rule key={rule.id} rule={rule} decides={false} />}
        </Paged>
      )}
    </>
  );
}

function Rule({ rule, decides }: { rule: RuleTrace; decides: boolean }) {
  const { id, line, effect, result, tests } = rule;
  const wish = useSignal<boolean>();
  const isOpen = wish.value ?? decides;
  const toggle = () => {
    wish.value = !isOpen;
  };
  const obstacle = tests.find(
    (test) => test.depth === 0 && test.result === result && result !== "passed",
  );
  return (
    <li class={`rule ${result} ${decides ? `deciding ${toneOf(effect)}` : ""}`}>
      <div>
        <Disclosure isOpen={isOpen} toggle={toggle}>
          <Name>{id}</Name>
          <span class="faint summary">{obstacle && !isOpen && <Plain>{obstacle.test}</Plain>}</span>
          <span class={`result ${decides ? toneOf(effect) : MARKS[result].tone}`}>
            {MARKS[result].ofRule}
          </span>
        </Disclosure>
        <LineLink file="policy" line={line} />
      </div>
      {isOpen && (
        <ul class="tests">
          <Paged items={tests}>{(test) => <Test {...test} />}</Paged>
          <li class="faint">
            <span class="mark plain">
              <Icon name="arrow" />
            </span>
            <code>effect: {effect}</code>
          </li>
        </ul>
      )}
    </li>
  );
}

function Test({ depth, test, value, result, reason }: TestTrace) {
  const isGroup = ["all", "any", "not"].includes(test);
  return (
    <li style={{ marginInlineStart: `${Math.min(depth, 8) * 1.25}rem` }}>
      <Mark result={result} />
      <code>
        <Plain>{test}</Plain>
      </code>
      {!isGroup && (
        <span class="seen faint">
          {value === null ? "absent" : ["saw ", <Json key="value">{value}</Json>]}
        </span>
      )}
      {reason && (
        <p>
          <Message>{reason}</Message>
        </p>
      )}
    </li>
  );
}

import type { Checked } from "../../engine/authoring";
import { engine } from "../../engine/workers";
import { EFFECTS, toneOf } from "../../parts/Badge";
import { Button, LineLink } from "../../parts/Button";
import { Icon } from "../../parts/Icon";
import { Banner, NoAnswer, Section } from "../../parts/Section";
import { Json, Message, Name } from "../../parts/Text";
import { move, orThrow } from "../../state/play";
import { checked } from "../../state/results";
import { callDraft, source, write } from "../../state/workspace";
import { CallForm, Samples } from "./CallForm";
import { Trace } from "./Trace";

/** How many changed values are listed. */
const SHOWN = 20;

export function CheckView() {
  return (
    <>
      <Section title="Call" aside={<Samples />}>
        <CallForm />
      </Section>
      <Answer />
    </>
  );
}

function Answer() {
  if (checked.value === undefined) return null;
  const { question, answer } = checked.value;
  if (answer.failure?.code === "invalid_policy") {
    return <NoAnswer title="The policy does not load" failure={answer.failure} file="policy" />;
  }
  if (answer.failure) {
    return <NoAnswer title="This call cannot be checked" failure={answer.failure} file="policy" />;
  }
  if (question[1].tool === "") {
    return <Banner tone="plain" icon="question" title="Name a tool to see its verdict" />;
  }
  return (
    <>
      <Verdict {...answer.value} />
      <Canonical {...answer.value} />
      <Trace {...answer.value} />
    </>
  );
}

async function playThrough(): Promise<void> {
  orThrow(await move(engine.call(source("policy"), callDraft())));
  write({ view: "play", subject: "call" });
}

function Verdict({ verdict: { effect, rule, code, message, input_errors }, deciding }: Checked) {
  const line = deciding?.line;
  const errors = input_errors?.slice(0, 10) ?? [];
  return (
    <Banner tone={toneOf(effect)} icon={EFFECTS[effect].icon} title={EFFECTS[effect].label}>
      <p class="cause">
        {rule !== null && (
          <span>
            By the rule <Name>{rule}</Name> {line && <LineLink file="policy" line={line} />}
          </span>
        )}
        {code && <code>{code}</code>}
      </p>
      {message && errors.length === 0 && (
        <p>
          <Message>{message}</Message>
        </p>
      )}
      {errors.map(({ path, code, message }) => (
        <p key={`${path} ${code}`}>
          <Message>{message}</Message>
        </p>
      ))}
      {effect === "require_approval" && (
        <Button class="banner-action" icon="play" onClick={playThrough}>
          Play it through
        </Button>
      )}
    </Banner>
  );
}

function Canonical({ canonical, conversions, verdict }: Checked) {
  if (canonical === null) return null;
  return (
    <Section
      title="Canonical arguments"
      aside={<p>What the rules, the approver and the tool all see</p>}
    >
      <dl class="card facts">
        <dt>Value</dt>
        <dd>
          <Json>{canonical}</Json>
        </dd>
        {conversions.length > 0 && (
          <>
            <dt>Changed</dt>
            <dd>
              {conversions.slice(0, SHOWN).map(({ path, before, after }) => (
                <p key={path} class="conversion">
                  <Name>{path || "/"}</Name>
                  <Json>{before}</Json>
                  <Icon name="arrow" label="became" />
                  <Json>{after}</Json>
                </p>
              ))}
              {conversions.length > SHOWN && <p class="faint">and more</p>}
            </dd>
          </>
        )}
        <dt>Fingerprint</dt>
        <dd>
          <code class="fingerprint">{verdict.fingerprint}</code>
        </dd>
      </dl>
    </Section>
  );
}

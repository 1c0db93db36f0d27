import type { CaseResult, TestReport } from "gatewright";
import { Badge } from "../parts/Badge";
import { Button, LineLink } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { Paged } from "../parts/Paged";
import { Banner, Empty, NoAnswer, Section } from "../parts/Section";
import { count, Message, Name, Plain } from "../parts/Text";
import { goTo } from "../state/layout";
import { tested } from "../state/results";
import { fields } from "../state/workspace";

const FIRST_TEST =
  "tests:\n  - name: Other tools are denied\n    tool: other_tool\n    expect: deny\n";

export function TestView() {
  if (tested.value === undefined) return null;
  const { answer } = tested.value;
  if (answer === undefined) return <NoTests />;
  if (answer.failure?.code === "invalid_policy") {
    return <NoAnswer title="The policy does not load" failure={answer.failure} file="policy" />;
  }
  if (answer.failure) {
    return <NoAnswer title="The tests cannot be read" failure={answer.failure} file="tests" />;
  }
  return <Report {...answer.value} />;
}

function NoTests() {
  const begin = () => {
    fields.tests.value = FIRST_TEST;
    goTo("tests");
  };
  return (
    <Empty>
      <p>
        A test is a call and the verdict that it should get. Tests run again whenever the policy
        changes.
      </p>
      <Button onClick={begin}>Write a first test</Button>
    </Empty>
  );
}

function Report({ passed, failed, results, unreached_rules: unreached }: TestReport) {
  const title = failed
    ? `${failed} of ${count(results.length, "test")} failed`
    : `${count(passed, "test")} passed`;
  const failuresFirst = results.toSorted(
    (a, b) => Number(b.failure !== null) - Number(a.failure !== null),
  );
  return (
    <>
      <Banner tone={failed ? "bad" : "good"} icon={failed ? "cross" : "check"} title={title}>
        <p>
          {unreached.length
            ? `No test reaches ${count(unreached.length, "rule")}.`
            : "Every rule decides at least one of them."}
        </p>
        <Button class="banner-action" icon="file" onClick={() => goTo("tests")}>
          Edit the tests
        </Button>
      </Banner>
      <Section title="Tests">
        <ul class="card rows">
          <Paged items={failuresFirst}>{(result) => <Case {...result} />}</Paged>
        </ul>
      </Section>
      {unreached.length > 0 && (
        <Section title="Rules that no test reaches">
          <ul class="card rows">
            <Paged items={unreached}>
              {({ id, line }) => (
                <li class="entry">
                  <div>
                    <Name>{id}</Name>
                  </div>
                  <LineLink file="policy" line={line} />
                </li>
              )}
            </Paged>
          </ul>
        </Section>
      )}
    </>
  );
}

function Case({ name, line, failure, verdict }: CaseResult) {
  return (
    <li class="entry">
      <span class={`mark ${failure ? "bad" : "good"}`}>
        <Icon name={failure ? "cross" : "check"} label={failure ? "Failed" : "Passed"} />
      </span>
      <div>
        <Plain>{name}</Plain>
        <p class="faint">
          <Name>{verdict.rule ?? verdict.code ?? ""}</Name>
        </p>
        {failure && (
          <p class="bad">
            <Message>{failure}</Message>
          </p>
        )}
      </div>
      <Badge word={verdict.effect} />
      <LineLink file="tests" line={line} />
    </li>
  );
}

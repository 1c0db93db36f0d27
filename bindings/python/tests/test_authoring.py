import pytest

from gatewright import GatewrightError, Policy

TEXT = """
tools:
  pay: { secret: [iban] }
rules:
  - { id: big, tool: pay, when: { args.amount: { gt: 100 } }, effect: require_approval }
  - { id: small, tool: pay, effect: allow }
  - { id: dead, tool: pay, effect: deny }
"""
POLICY = Policy.parse(TEXT)


def test_explain_follows_a_call_through_the_rules_and_masks_secrets():
    args = {"amount": 9007199254740993, "iban": "XX00"}
    why = POLICY.explain("pay", args)
    assert why.verdict.fingerprint == POLICY.check("pay", args).fingerprint
    assert why.verdict.args["iban"] != "XX00"
    assert [rule.result for rule in why.rules] == ["passed", "not_reached", "not_reached"]
    assert (why.rules[0].tests[1].line, why.rules[0].tests[1].value) == (5, "9007199254740993")


@pytest.mark.parametrize(
    "given", [{"args": {"amount": 5}}, {"args": {"amount": float("nan")}}, {"args_json": b"{"}, {}]
)
def test_explain_answers_as_check_does(given):
    explained, checked = POLICY.explain("pay", **given).verdict, POLICY.check("pay", **given)
    assert explained.to_dict() == checked.to_dict()
    assert bool(explained) == bool(checked)


def test_test_reports_failures_and_unreached_rules():
    text = '[[tests]]\ntool = "pay"\nargs = { amount = 5 }\nexpect = "deny"'
    report = POLICY.test(text, format="toml")
    assert (report.passed, report.failed) == (0, 1)
    assert [rule.id for rule in report.unreached_rules] == ["big", "dead"]
    with pytest.raises(GatewrightError, match="needs `expect`"):
        POLICY.test("tests: [{ tool: pay }]")


def test_lint_finds_a_dead_rule_even_in_text_that_does_not_load():
    assert [each.code for each in POLICY.lint()] == ["unreachable_rule"]
    found = Policy.lint_text(TEXT + "gatez: {}")
    assert [each.code for each in found] == ["unreachable_rule", "unknown_key"]


def test_diff_gives_the_edits_and_the_calls_that_change():
    after = Policy.parse(TEXT.replace("100", "500"), tools=[{"name": "other"}])
    diff = POLICY.diff(after, calls='{"tool":"pay","args":{"amount":200}}\n' * 3, limit=1)
    assert [(edit.before, edit.after) for edit in diff.edits] == [(100, 500)]
    assert (diff.calls.looser, len(diff.calls.changes)) == (3, 1)
    assert POLICY.diff(POLICY).to_dict() == {"edits": [], "calls": None}
    with pytest.raises(GatewrightError, match="takes a Policy"):
        POLICY.diff(TEXT)


def test_the_schema_describes_a_policy_file():
    assert "rules" in Policy.schema()["properties"]

"""Each stated limit, from just below and from far above."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

KIB = 1 << 10
MIB = 1 << 20
ALLOW = "rules: [{ effect: allow }]"
HOLD = "rules: [{ effect: require_approval }]"
RUNS, WAITS, LOADS = "approved", "pending_approval", "loaded"


class Probe(NamedTuple):
    """The answer to the last of `requests` under `policy`, or the first error, has `words`."""

    name: str
    policy: str
    requests: list[tuple[str, dict[str, Any]]]
    words: str


def submit(**fields: object) -> tuple[str, dict[str, Any]]:
    return "submit", {"tool": "t", "agent": "a", **fields}


def call(name: str, words: str, policy: str = ALLOW, **fields: object) -> Probe:
    return Probe(name, policy, [submit(**fields)], words)


def nested(depth: int, key: str = "a") -> dict[str, object]:
    """Each host expands this itself, since JSON that deep would stop at its own parser."""
    return {"$nested": [depth, key]}


def with_schema(schema: object) -> str:
    return json.dumps({"tools": {"t": {"input": schema}}, "rules": [{"effect": "allow"}]})


def with_test(when: object) -> str:
    return json.dumps({"rules": [{"when": when, "effect": "allow"}]})


def arguments() -> Iterator[Probe]:
    yield call("16 MiB of text", RUNS, args="x" * (16 * MIB - 2))
    yield call("a byte more", "16 MiB", args="x" * (16 * MIB - 1))
    yield call("100 MiB of text", "16 MiB", args="x" * 100 * MIB)
    yield call("16 MiB as JSON", RUNS, args_json=json.dumps("x" * (16 * MIB - 2)))
    yield call("100 MiB as JSON", "16 MiB", args_json=json.dumps("x" * 100 * MIB))
    yield call("escapes that take it past", "16 MiB", args="\x01" * 3 * MIB)
    yield call("16 MiB of zeros", RUNS, args=[0] * (8 * MIB - 1))
    yield call("40 MiB of zeros", "16 MiB", args=[0] * 20 * MIB)
    yield call("a million keys", RUNS, args={str(key): 0 for key in range(MIB)})
    yield call("128 levels", RUNS, args=nested(128))
    yield call("129 levels", "128 levels", args=nested(129))
    yield call("100,000 levels", "128 levels", args=nested(100_000))
    yield call("128 levels as JSON", RUNS, args_json="[" * 128 + "]" * 128)
    yield call("a million levels as JSON", "128 levels", args_json="[" * MIB + "]" * MIB)
    yield call("a context of 100,000 levels", "128 levels", context=nested(100_000))
    yield call("a number of a million digits", "out of range", args_json="9" * MIB)
    for name, result, words in (
        ("16 MiB", "x" * (16 * MIB - 2), '"xxx'),
        ("100 MiB", "x" * 100 * MIB, "16 MiB"),
        ("128 levels", nested(128), '{"a":'),
        ("100,000 levels", nested(100_000), "128 levels"),
    ):
        yield Probe(f"a result of {name}", ALLOW, [("run", {"result": result})], words)
    everything = """
        tools: { t: { normalize: true, secret: [b], output: [a] } }
        rules:
          - when: { args.a: { eq: { ref: args.a } } }
            effect: require_approval
            gate: { message: "{{ args }}" }
    """
    yield call("128 levels, compared, masked and shown", WAITS, everything, args=nested(128))
    normalizing = "defaults: { normalize: true }\n" + ALLOW
    yield call("two million accents", RUNS, normalizing, args="a" + "\u0301\u0316" * MIB)


def requests() -> Iterator[Probe]:
    for field in ("agent", "idempotency_key"):
        yield call(f"{field} of 1 KiB", RUNS, ALLOW, **{field: "n" * KIB})
        yield call(f"{field} of 10 MiB", "1024 bytes", ALLOW, **{field: "n" * 10 * MIB})
    yield call("a tool of 1 KiB", RUNS, tool="n" * KIB)
    yield call("a tool of 10 MiB", "1024 bytes", tool="n" * 10 * MIB)
    yield call("a rationale of 64 KiB", RUNS, rationale="n" * 64 * KIB)
    yield call("a rationale of 50 MiB", "65536 bytes", rationale="n" * 50 * MIB)
    asks = "rules: [{ effect: require_approval, gate: { message: '{{ args.a }}' } }]"
    yield call("a message of 1 MiB", WAITS, asks, args={"a": "n" * MIB})
    yield call("a message of 15 MiB", "1 MiB", asks, args={"a": "n" * 15 * MIB})
    for size, words in ((100_000, WAITS), (100_001, "max_pending"), (200_000, "max_pending")):
        yield Probe(f"a queue of {size}", HOLD, [submit(args=n) for n in range(size)], words)
    for size, words in ((500, "entries"), (10**9, "1 to 500")):
        yield Probe(f"a page of {size} entries", ALLOW, [("audit", {"limit": size})], words)


def policies() -> Iterator[Probe]:
    def negations(depth: int) -> str:
        when = "{ not: " * depth + "{ args.a: 1 }" + " }" * depth
        return f"rules: [{{ when: {when}, effect: allow }}]"

    def aliases(levels: int) -> str:
        lines = (f"x-{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(levels))
        return "\n".join(["x-0: &a0 laugh", *lines])

    yield Probe("a policy of 32 MiB", "x-note: " + "n" * (32 * MIB - 8), [], LOADS)
    yield Probe("a policy of 100 MiB", "x-note: " + "n" * 100 * MIB, [], "32 MiB")
    yield call("a condition of 128 levels", RUNS, negations(124), args={"a": 1})
    yield Probe("a condition of 100,000 levels", negations(100_000), [], "128")
    yield Probe("a million open lists", "x-a: " + "[" * MIB, [], "128")
    yield Probe("aliases that add 20 MiB", aliases(6), [], LOADS)
    yield Probe("aliases that add 9^30 values", aliases(30), [], "32 MiB")
    yield Probe("an alias of itself", "x-a: &a [*a]", [], "invalid_policy")
    yield Probe(
        "a huge pattern", with_test({"args.a": {"matches": "(a{999}){999}"}}), [], "too much"
    )
    slow = with_test({"args.a": {"matches": "^(a+)+$"}})
    yield call(
        "a rule's pattern that would backtrack", "no rule", slow, args={"a": "a" * MIB + "b"}
    )
    among = with_test({"args.a": {"every": {"in": {"ref": "args.b"}}}})
    for size, words in ((1500, RUNS), (500_000, "limit")):
        lists = {"a": list(range(size)), "b": list(range(size))}
        yield call(f"{size} values among as many", words, among, args=lists)
    under = with_test({"args.a": {"path_under": {"ref": "args.b"}}})
    for size, words in ((1000, RUNS), (500_000, "limit")):
        yield call(
            f"a ref to {size} directories", words, under, args={"a": "/a", "b": ["/a"] * size}
        )
    shell = with_test({"args.a": {"command": "ls"}})
    yield call("a million commands", RUNS, shell, args={"a": "ls;" * MIB})
    yield call("a million subshells", "no rule", shell, args={"a": "$(" * MIB})


def schemas() -> Iterator[Probe]:
    def deep(levels: int) -> object:
        return {"items": deep(levels - 1)} if levels else {"type": "string"}

    def chain(links: int, keyword: str, copies: int, last: object) -> str:
        parts = {f"d{n}": {keyword: [{"$ref": f"#/$defs/d{n + 1}"}] * copies} for n in range(links)}
        return with_schema({"$ref": "#/$defs/d0", "$defs": {**parts, f"d{links}": last}})

    def tree(start: str) -> object:
        return {"type": "object", "properties": {"a": {"$ref": start}}}

    forks = {"oneOf": [{"properties": {"a": {"$ref": "#"}}, "minProperties": n} for n in (0, 1)]}
    yield call("a schema of 124 levels", RUNS, with_schema(deep(124)), args=[])
    yield call("a recursive $ref", "an object", with_schema(tree("#")), args=nested(128))
    yield call("alternatives that multiply", "schema", with_schema(forks), args=nested(128))
    for looks, words in ((250, RUNS), (5000, "more steps")):
        parts = [{"items": {"maximum": n}} for n in range(looks)]
        policy = with_schema({"allOf": parts})
        yield call(f"{looks} looks at each value", words, policy, args=[0] * 100_000)
    yield call("a $ref to itself", "limit of 64", with_schema({"$ref": "#"}), args={})
    for keyword in ("allOf", "anyOf", "oneOf"):
        for links, depth, words in ((2, 128, "must be"), (30, 12, "must be"), (30, 128, "limit")):
            policy = chain(links, keyword, 1, tree("#/$defs/d0"))
            name = f"{links} {keyword}s at each of {depth} levels"
            yield call(name, words, policy, args=nested(depth))
        for links, words in ((12, "invalid_arguments"), (30, "limit of 20000")):
            policy = chain(links, keyword, 2, {"type": "object"})
            yield call(f"{keyword}s that double {links} times", words, policy, args=5)
    yield call("a chain of 20,000 $refs", "limit of 64", chain(20_000, "allOf", 1, True), args={})
    choices = with_schema({"items": {"oneOf": [{"const": n} for n in range(1, 1000)]}})
    yield call("a million items that fit none of 999", "alternatives", choices, args=[0] * MIB)
    backtracks = {"pattern": "^(?=a)(a|aa)+\\1$"}
    yield call("a pattern that backtracks", RUNS, with_schema(backtracks), args="a" * 20)
    yield call("the same, without end", "limit", with_schema(backtracks), args="a" * 99 + "b")
    yield call(
        "the same, under not", "limit", with_schema({"not": backtracks}), args="a" * 99 + "b"
    )
    many = [f"{'a' * 99}b{n}" for n in range(10_000)]
    yield call(
        "the same, 10,000 times", "limit", with_schema({"not": {"contains": backtracks}}), args=many
    )
    yield call("a million wrong items", "text", with_schema(deep(1)), args=[0] * MIB)
    unique = with_schema({"uniqueItems": True})
    yield call("200,000 unique items", RUNS, unique, args=[{"a": n} for n in range(200_000)])


def probes() -> Iterator[Probe]:
    for group in (arguments, requests, policies, schemas):
        yield from group()

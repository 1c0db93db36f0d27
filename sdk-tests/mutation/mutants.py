"""Rewrites Rust source so that each of its mutants can be switched on while it runs.

One build then serves them all, where a build for each would take hours.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

PARSER = Parser(Language(tree_sitter_rust.language()))

OPERATORS = {
    **{"&&": "||", "||": "&&", "==": "!=", "!=": "=="},
    **{"<": "<=", "<=": "<", ">": ">=", ">=": ">"},
}
TWINS = {"any": "all", "all": "any"}
TAKES_A_TEST = {"all", "any", "filter", "find", "is_none_or", "is_ok_and", "is_some_and", "retain"}
LEFT_ALONE = {"attribute_item", "const_item", "macro_invocation", "mod_item", "static_item"}


class Mutant(NamedTuple):
    file: str
    line: int
    sound: str
    mutated: str


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def method_of(call: Node | None) -> str:
    function = call.child_by_field_name("function") if call else None
    return text(function.child_by_field_name("field")) if function else ""


def is_test(node: Node) -> bool:
    """Whether an expression must be a boolean, by where it stands."""
    parent = node.parent
    if parent is None or not node.is_named or node.type.startswith("let_"):
        return False
    if parent.type == "closure_expression" and node == parent.child_by_field_name("body"):
        arguments = parent.parent or parent
        return arguments.named_child_count == 1 and method_of(arguments.parent) in TAKES_A_TEST
    if parent.type == "binary_expression":
        return text(parent.child_by_field_name("operator")) in ("&&", "||")
    if parent.type == "field_expression" and node == parent.child_by_field_name("value"):
        return text(parent.child_by_field_name("field")) == "then_some"
    return parent.type == "let_chain" or (
        parent.type in ("if_expression", "match_pattern")
        and node == parent.child_by_field_name("condition")
    )


def is_in_pattern(node: Node) -> bool:
    return node.parent is not None and "pattern" in node.parent.type


def with_part(node: Node, part: Node | None, replacement: str) -> str:
    source = node.text or b""
    start, end = (part.start_byte, part.end_byte) if part else (0, 0)
    before, after = source[: start - node.start_byte], source[end - node.start_byte :]
    return before.decode() + replacement + after.decode()


def mutations(node: Node) -> Iterator[str]:
    """What could stand in a node's place, with the same type."""
    operator = node.child_by_field_name("operator")
    if is_test(node):
        # An operand of `&&` that is always false says no more than the whole being so.
        outer = text(node.parent.child_by_field_name("operator")) if node.parent else ""
        yield from {"&&": ["true"], "||": ["false"]}.get(outer, ["true", "false"])
    if node.type == "binary_expression" and text(operator) in OPERATORS:
        yield with_part(node, operator, OPERATORS[text(operator)])
    elif node.type == "unary_expression" and text(node).startswith("!"):
        yield text(node)[1:]
    elif node.type == "boolean_literal" and not is_in_pattern(node):
        yield "false" if text(node) == "true" else "true"
    elif node.type == "call_expression" and (function := node.child_by_field_name("function")):
        name = function.child_by_field_name("field") or function
        # `Terms::all(facts)` has no such twin.
        if text(name) in TWINS and not text(node).endswith("(facts)"):
            path = "crate::policy::condition::" if name == function else ""
            yield with_part(node, name, path + TWINS[text(name)])
    elif node.type == "expression_statement" and text(node).endswith("?;"):
        yield ""


def rewrite(file: str, source: str, mutants: list[Mutant]) -> str:
    """The source with a switch for each mutant, numbered by its place in `mutants`."""

    def visit(node: Node) -> str:
        is_wording = node.type == "impl_item" and re.match(r"impl[^{]*Display", text(node))
        if node.type in LEFT_ALONE or is_wording:
            return text(node)
        whole, written, at = node.text or b"", "", node.start_byte
        for child in node.children:
            written += whole[at - node.start_byte : child.start_byte - node.start_byte].decode()
            written += visit(child)
            at = child.end_byte
        written += whole[at - node.start_byte :].decode()
        for mutated in mutations(node):
            choice = f"if crate::is_mutant({len(mutants)}) {{ {mutated} }} else {{ {written} }}"
            written = choice if node.type == "expression_statement" else f"({choice})"
            mutants.append(Mutant(file, node.start_point.row + 1, text(node), mutated))
        return written

    return visit(PARSER.parse(source.encode()).root_node)

"""Terms that can have no value: a division by zero, the least of nothing, an argument out of its type."""

from collections.abc import Iterator

from verus_agent.engine.formula import UNDEFINED, Atom, Call, Node, Op, all_of, any_of, leaves, negate, symbol_of

CAUSES = {
    "division": "a divisor can be zero, and the result is then left open: add a rule or a condition that prevents it",
    "empty": "the set of a `min` or `max` can be empty, and the result is then left open: add a condition",
    "argument": "an argument can fall outside its type, and the result is then left open: add a condition",
}


def hazards(node: Node) -> Iterator[tuple[str, Node]]:
    """Each kind of undefined term in a node, with the condition under which it counts."""
    for name in dict.fromkeys(symbol_of(leaf) for leaf in leaves(node) if leaf.key.startswith(UNDEFINED)):
        yield CAUSES[name.removeprefix(UNDEFINED)], _reached(node, name)


def _reached(node: Node, name: str) -> Node:
    if isinstance(node, Atom):
        return symbol_of(node) == name
    if not isinstance(node, Op | Call):
        return False
    inner = [_reached(arg, name) for arg in node.args]
    if all(part is False for part in inner):
        return False
    match node.name if isinstance(node, Op) else "":
        case "if":
            return any_of([inner[0], all_of([node.args[0], inner[1]]), all_of([negate(node.args[0]), inner[2]])])
        case "and" | "or" | "=>" as sign:
            # A part counts only when the parts that are defined leave the result open.
            undecided = [
                arg if sign == "and" or (sign == "=>" and not i) else negate(arg) for i, arg in enumerate(node.args)
            ]
            return all_of([any_of(inner), *(any_of(pair) for pair in zip(inner, undecided, strict=True))])
        case "min" | "max":
            held = node.args[1::2]
            members = (all_of(pair) for pair in zip(held, inner[2::2], strict=True))
            return any_of([all_of([inner[0], negate(any_of(held))]), *inner[1::2], *members])
        case "forall" | "exists":
            return Op("exists", (*node.args[:-1], inner[-1]))
    return any_of(inner)

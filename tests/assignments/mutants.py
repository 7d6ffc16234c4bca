"""Copies of a solution that each differ from it by one mechanical change."""

import ast

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.USub: [ast.UAdd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}


def _changes(node):
    """Yield (field, new value) for each way to change this node."""
    match node:
        case ast.UnaryOp(op=ast.Not()):
            yield "operand", ast.UnaryOp(ast.Not(), node.operand)
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp() | ast.UnaryOp():
            yield from (("op", other()) for other in OPERATORS.get(type(node.op), []))
        case ast.Compare(ops=ops):
            for place, op in enumerate(ops):
                for other in OPERATORS[type(op)]:
                    yield "ops", [*ops[:place], other(), *ops[place + 1 :]]
        case ast.Constant(value=bool(value)):
            yield "value", not value
        case ast.Constant(value=int(value)):
            yield from (("value", value + 1), ("value", value - 1))
        case ast.Constant(value=float(value)):
            yield from (("value", other) for other in ([value * 2, value / 2] if value else [1.0]))
        case ast.Subscript(slice=ast.Name() as index):
            for op in (ast.Add, ast.Sub):
                yield "slice", ast.BinOp(index, op(), ast.Constant(1))


def mutants(source):
    """Yield (the changed line, the whole changed source)."""
    tree = ast.parse(source)
    lines = ast.unparse(tree).splitlines()
    for place, node in enumerate(ast.walk(tree)):
        for field, value in _changes(node):
            changed = ast.parse(source)
            setattr(list(ast.walk(changed))[place], field, value)
            text = ast.unparse(changed)
            pairs = zip(lines, text.splitlines(), strict=True)
            yield next(new for old, new in pairs if new != old).strip(), text

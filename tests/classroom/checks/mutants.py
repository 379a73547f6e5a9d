"""Generating mutants: copies of a function with one small change in its syntax tree."""

import ast
import copy

COMPARISONS = [ast.Gt, ast.GtE, ast.Lt, ast.Eq]
OTHER_OPERATORS = {
    **dict.fromkeys([ast.Gt, ast.GtE, ast.Lt, ast.LtE], COMPARISONS),
    **dict.fromkeys([ast.Eq, ast.NotEq], [ast.Eq, ast.NotEq, ast.Gt]),
    **dict.fromkeys([ast.Add, ast.Sub, ast.Mult], [ast.Add, ast.Sub, ast.Mult]),
    **dict.fromkeys([ast.And, ast.Or], [ast.And, ast.Or]),
    **dict.fromkeys([ast.Is, ast.IsNot], [ast.Is, ast.IsNot]),
    ast.Div: [ast.FloorDiv, ast.Mult],
}


def list_mutants(code):
    """Return the source of every mutant of the last function in `code`, in sorted order."""
    function = ast.parse(code).body[-1]
    variables = list_variables(function)
    mutants = set()
    for node in list(ast.walk(function)):
        for field, new_value in list_mutations(node, variables):
            old_value = getattr(node, field)
            setattr(node, field, new_value)
            mutants.add(ast.unparse(function))
            setattr(node, field, old_value)
    return sorted(mutants - {ast.unparse(function)})


def list_variables(function):
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    assigned_names = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return sorted(assigned_names | {parameter.arg for parameter in function.args.args})


def list_mutations(node, variables):
    """Return (field, new value) for each way of changing this one node."""
    mutations = list_expression_mutations(node, variables)
    for field in ("body", "orelse"):
        statements = getattr(node, field, None)
        if isinstance(statements, list):
            mutations += [(field, block) for block in iterate_edited_blocks(statements)]
    return mutations


def list_expression_mutations(node, variables):
    match node:
        case ast.Compare():
            return [("ops", [operator()]) for operator in OTHER_OPERATORS[type(node.ops[0])]]
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            return [("op", operator()) for operator in OTHER_OPERATORS[type(node.op)]]
        case ast.Constant(value) if type(value) is int:
            return [("value", value - 1), ("value", value + 1)]
        case ast.Name(name) if name in variables:
            return [("id", variable) for variable in variables]
    return []


def iterate_edited_blocks(statements):
    """Yield `statements` with one deleted, swapped with the next, or indented into a loop."""
    for index, statement in enumerate(statements):
        before = statements[:index]
        after = statements[index + 1 :]
        yield before + after or [ast.Pass()]
        yield [*before, *after[:1], statement, *after[1:]]
        if before and isinstance(before[-1], ast.For | ast.While):
            loop = copy.copy(before[-1])
            loop.body = [*loop.body, statement]
            yield [*before[:-1], loop, *after]

"""Node types of JavaScript."""

SIMPLE = {"identifier", "member_expression", "subscript_expression", "call_expression"}
CONDITIONS = {"if_statement", "while_statement", "do_statement", "switch_statement", "with_statement"}

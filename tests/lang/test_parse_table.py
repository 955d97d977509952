from tools import parse_table


def test_the_stored_table_is_what_lark_makes_of_the_grammar():
    assert parse_table.PATH.read_text(encoding="utf-8") == parse_table.source()

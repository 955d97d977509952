from playground.cluster.structs import StructField, list_item_type, map_value_type, parse_struct


def test_a_struct_is_read_with_its_embedded_fields_in_place():
    definitions = {
        "Inner": "name string always",
        "Outer": "cap *string since 3.7 until 4.0, embed Inner, args []string",
    }
    every = ("3.5", "3.6", "3.7", "4.0", "4.1")
    assert parse_struct(definitions, "Outer") == {
        "cap": StructField(0, "string", True, False, ("3.7", "4.0")),
        "name": StructField(1, "string", False, True, every),
        "args": StructField(2, "[]string", False, False, every),
    }


def test_lists_and_maps_give_up_one_level_at_a_time():
    assert (list_item_type("[][]Step"), map_value_type("[][]Step")) == ("[]Step", None)
    assert (list_item_type("map[string]Quantity"), map_value_type("map[string]Quantity")) == (None, "Quantity")

"""What the editor shows inside the text: completion, hover help, the values of formulas, and underlines.

`outline` reads a manifest that may be broken, and `schema` gives each of its entries a type. `completion` and `hover`
build on those two. `tag_values` and `underlines` read a finished run. Positions are offsets into a text whose line
ends are all `\\n`.
"""

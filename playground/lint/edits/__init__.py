"""The edit engine behind every fix.

A rule proposes `changes` to the decoded manifest. `candidates` suggests edits of the text for each style of YAML, and
the `editor` takes the first one that decodes to exactly the wanted manifest.
"""

"""The `check` command.

`batches` finds the files and their settings, `jobs` checks each workflow and `scenarios` each scenario file, `running`
spreads that over the cores, `results` sorts what was found by file, and `formats` prints it.
"""

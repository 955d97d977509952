"""Records what a real Argo controller does with scenarios. `docs/recording.md` says how to use it.

It reads scenarios and ends pods with code of its own, so that a fault in the playground cannot reach a recording.
"""

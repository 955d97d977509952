"""The controller's pass.

Argo keeps nothing but a table of nodes. After every event it walks down from the entrypoint and does whatever the
table calls for, and most of its quirks follow from that. We make the same walk, in the same order, on a virtual clock:

    passes     one pass: read the pods, apply the deadline, call the entrypoint, then the workflow's hooks
    call       one call of a template: bind, check parallelism, retry, run the body
    steps, dag, pods, suspend     the bodies

Argo's walk visits everything in every pass. Ours visits only what could act, as `agenda` explains.
"""

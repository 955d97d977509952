"""A model of Argo's workflow controller.

Argo keeps only a table of nodes. After every event it makes a pass (`operate`): it goes down from the entrypoint and
does whatever the table calls for. Most of its quirks follow from that, so we make the same pass, in the same order, on
a virtual clock. From the top down:

    operate          one pass: read the pods, apply the deadline, call the entrypoint, then the workflow's hooks
    steps/, dag/     the templates that call other templates, through `child_call` and `hooks`
    call             one call of a template: `timeouts`, `parallelism`, `synchronization`, `memoization`, then its body
    retry/           the attempts of a Retry node, and the decision after each
    pods/, suspend   the templates that do the work
    scope/           variables, arguments, loops and outputs
    state/           the node table and everything else that lasts from pass to pass

`execution_control` stops what runs, `stalls` says why a run is stuck, and `snapshot` makes the result. `quirks` holds
rare accidents of Argo's that are no part of any feature.

Argo's pass visits every node. Ours visits only those that could change. A call that waits, whether for a
`parallelism`, a lock or a quota, is visited again when that limit has room: see `state.worklist`.
"""

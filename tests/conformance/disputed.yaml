# Recordings that show a race or a fault of the recorder, and that the playground does not reproduce.
reports/slow-hook-repeats-main-step:
  argo: ["3.5", "3.6", "3.7", "4.0", "4.1"]
  reason: >-
    Argo starts a second pod of the step's template under the hook's name. The recorder picked that pod's outcome by
    its node, so it ran for the hook's 10 s and not the step's 3 s. Given the step's 3 s, a real 4.1 controller runs
    the step again, as the report saw and as the playground does.
mixed/mix-93:
  argo: ["3.7", "4.0"]
  reason: >-
    Three pods end in the same second. The runs saw them in different orders, and the merged recording has the
    earliest time of each node.
cluster/wait-oom-default-policy:
  argo: ["3.7"]
  reason: >-
    The controller needed one more pass to finish the Retry node, and made it only when the recorder woke it 11 s
    later. We model no lateness.
operated/mix-1000:
  argo: ["3.6"]
  reason: >-
    3.6 shares an entry with 3.5, which keeps the exit handler's Retry node across `argo retry`. The entry has the
    earlier start time, which is 3.5's.
operated/mix-1003:
  argo: ["3.6"]
  reason: >-
    `argo retry` resets one of a task's several parents, chosen by Go's map order. The runs chose differently, and the
    merged recording has the earliest time of each node.
operated/mix-1017:
  argo: ["3.6"]
  reason: >-
    The same as `operated/mix-1003`.

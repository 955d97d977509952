# Fields that repeat from run to run, but come from the recorder or from a race, and so are left out of recordings.
# By scenario, and then by node; "" is the workflow.
create-again-after-lost-pod:
  create-again-after-lost-pod(0): [image, env, args]
  create-again-after-lost-pod(1): [image, env, args]
  create-again-after-lost-pod(2): [image, env, args]
patch-wrong-container:
  "": [message]
  patch-wrong-container(0): [message]
inputs-precedence:
  inputs-precedence[0].typed: [inputs, args, env]
workflow-deadline-then-exit-handler:
  cutoff.onExit: [finishedAt]
  cutoff.onExit(0): [finishedAt]

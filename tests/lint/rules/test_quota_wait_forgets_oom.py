from dataclasses import replace

from tests.lint.helpers import (
    assert_fixed,
    assert_found,
    example,
    finding_of,
)

CODE = "quota-wait-forgets-oom"


def test_the_fix_keeps_the_larger_size_through_the_wait():
    def retry_limit(result):
        return next(node.pod.limits["memory"] for node in result.nodes if node.pod and node.attempt.index == 1)

    assert_found(CODE, example(CODE), "lastRetry", "Attempt 2 of `work` finds the quota full, forgets the OOM")
    assert_fixed(
        CODE, example(CODE), lambda before, after: (retry_limit(before), retry_limit(after)) == ("100Mi", "300Mi")
    )


def test_it_is_a_note_while_the_quota_has_room():
    case = example(CODE)
    assert finding_of(replace(case, manifest=case.manifest.replace("400Mi", "4Gi")), CODE).severity == "note"

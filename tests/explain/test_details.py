from playground.explain import details
from tests.helpers.runs import GROWING, growing, line_of, manifest, pod, run


def test_the_rendered_patch_and_its_tag():
    text = manifest(growing())
    found = details.of(run(text, ["oom"]).by_name["wf(1)"])
    ((patch,), (tag,)) = found.patches, found.tags
    assert '"memory":"200Mi"' in patch.text
    assert (tag.tag, tag.value, tag.problem) == ("{{=100 * (asInt(retries) + 1)}}", "200", "")
    assert patch.line == tag.line == line_of(text, "podSpecPatch")


def test_a_broken_tag_has_the_error_that_argo_hides():
    node = run(manifest(pod(retryStrategy={}, podSpecPatch=GROWING.replace("asInt(retries) + 1", "retries")))).by_name[
        "wf(0)"
    ]
    found = details.of(node)
    assert node.message == "Error applying PodSpecPatch"
    assert (found.tags[0].value, found.tags[0].problem) == (None, "It does not compile")
    assert "mismatched types int and string" in found.tags[0].error
    assert "quantity" in found.patches[0].error


def test_inherited_patches_point_at_where_they_are_written():
    text = manifest(pod(), podSpecPatch="hostname: outer", templateDefaults={"podSpecPatch": "hostname: {{pod.name}}"})
    found = details.of(run(text).by_name["wf"])
    assert [patch.line for patch in found.patches] == [line_of(text, "outer"), line_of(text, "pod.name")]
    assert found.tags[0].line == line_of(text, "pod.name")

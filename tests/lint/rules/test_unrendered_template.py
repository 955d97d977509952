from tests.lint import manifests as m
from tests.lint.helpers import assert_found, scenario
from tests.lint.manifests import pod, workflow


def test_a_helm_value_in_the_arguments_of_a_container():
    case = scenario(workflow(pod(container=m.ECHO.format("{{ .Values.region }}"))))
    assert_found("unrendered-template", case, ".Values.region", "stays as text")

from tests.lint.helpers import finding_of, scenario
from tests.lint.manifests import with_expression


def test_a_trial_that_meets_our_limit_is_reported():
    finding = finding_of(scenario(with_expression("len(sprig.until(1000000000)) > 0")), "search-stopped")
    assert "playground's limit" in finding.message

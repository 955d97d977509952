import pytest

from playground.model.releases import RELEASES
from playground.trials import exit_codes
from playground.trials.references import References


@pytest.mark.parametrize(
    ("field", "text", "codes"),
    [
        ("podSpecPatch", "{{=lastRetry.exitCode == '137' ? 4 : 2}}Gi", [137]),
        ("expression", 'lastRetry.exitCode in ["3", "143", "-1"]', [3, 143]),
        ("expression", "asInt(lastRetry.exitCode) >= 128", [127, 128, 129]),
        ("expression", '"42" == lastRetry.exitCode', [42]),
        ("when", "{{steps.a.exitCode}} != 20 && {{inputs.parameters.left}} > 5", [20]),
        ("expression", "lastRetry.exitCode not in ['1', '2']", [1, 2, 3]),
        ("expression", "lastRetry.exitCode matches '^(64|7)$'", [7, 64]),
        ("expression", "lastRetry.exitCode == '0' or asInt(retries) < 4 or lastRetry.exitCode == '999'", []),
        ("when", "'{{tasks.a.exitCode}}' == '9' || {{tasks.b.exitCode}} > 99", [9, 98, 99, 100]),
        ("expression", "asInt(lastRetry['exitCode'] ?? '0') == 5", [5]),
        ("source", "if exitCode == 7: sys.exit()", []),
    ],
)
def test_named_exit_codes(field, text, codes):
    references = References(RELEASES["4.1"])
    references.add({field: text})
    assert exit_codes.named_in(references) == codes

"""A CSV gives the same samples however it was exported, or asks."""

import pytest

from playground.model.errors import ScenarioError
from playground.model.scenario import Sample
from playground.scenario.evidence.questions import Ambiguous, Topic
from playground.scenario.evidence.samples import read_samples

EXPECTED = (Sample("1536Mi", 90), Sample("2048Mi", 3600))
EXPORTS = {
    "clean": "memory,duration\n1536Mi,90s\n2Gi,1h\n",
    "windows": "\ufeffMEMORY,Duration\r\n1536MI,90S\r\n2gi,1H\r\n\r\n",
    "old mac": "memory,duration\r1536Mi,90s\r2Gi,1h",
    "decimal comma": "sep=;\nPeak memory (GiB);Duration [min]\n1,5;1,5\n2;60\n",
    "pasted cells": "job\tduration\tmemory\t\na\t1 min 30 s\t1.5 GiB\t\nb\t1 hour\t2 048 MiB\t\n",
    "titled": "Memory and duration of scan\nExported 2026-01-02,\n\nmemory,duration\n1536Mi,PT1M30S\n2Gi,PT1H\n",
    "totals": "run,memory,duration\n1,1536Mi,90s\n2,2Gi,1h\nTotal,3584Mi,3690s\nAverage:,1792Mi,1845s\n",
    "dashboard": (
        '"Time","max_memory_working_set_bytes","duration_seconds","memory limit"\n'
        '2026-01-02 03:04:05,"1,610,612,736",90,8Gi\n2026-01-03 03:04:05,2.147483648E+09,3.6e3,8Gi\n'
    ),
    "slurm": "JobID|MaxRSS|Elapsed|CPUTime\n1|1572864Ki|00:01:30|1:00:00\n2|2Gi|0-01:00:00|1:00:00\n3||00:00:01|0\n",
    "nextflow": "name\tmemory\t%mem\tpeak_rss\trealtime\na\t8 GB\t1\t1.5 GiB\t1m 30s\nb\t8 GB\t1\t2 GiB\t1h",
    "markdown": "| memory | duration |\n| --- | ---: |\n| 1536Mi | 90s |\n| 2Gi | 1h |\n",
    "aligned": "NAME   MEMORY   DURATION\na      1536Mi   90s\nb      2Gi      1h\n",
    "joined files": "memory,duration\n1536Mi,89500ms\n# the next night\nmemory,duration\n2Gi,1h\n",
    "snake case": "peak_memory_mi_b,duration_s\n1536,90\n2048,3600\n",
    "camel case": "peakMemoryMiB,durationMs\n1536,90000\n2048,3600000\n",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_samples(name):
    assert read_samples(EXPORTS[name]).samples == EXPECTED


def test_decimal_units_are_not_binary_ones():
    assert read_samples("Memory used\n1 GB\n1 GiB").samples == (Sample("1000M"), Sample("1024Mi"))


@pytest.mark.parametrize(
    ("text", "topic", "answer", "line", "sample"),
    [
        ("memory,duration\n1536,90s", Topic.MEMORY_UNIT, "MiB", 2, Sample("1536Mi", 90)),
        ("memory,duration\n1Gi,90", Topic.DURATION_UNIT, "min", 2, Sample("1024Mi", 5400)),
        ("memory,duration\n1Gi,01:30", Topic.DURATION_UNIT, "min", 2, Sample("1024Mi", 90)),
        ("memory,duration\n1Gi,01:30", Topic.DURATION_UNIT, "h", 2, Sample("1024Mi", 5400)),
        ('memory,duration\n"1,536 Mi",9s', Topic.DECIMAL_MARK, ".", 2, Sample("1536Mi", 9)),
        ("memory;duration\n1.500 Gi;9s", Topic.DECIMAL_MARK, ".", 2, Sample("1536Mi", 9)),
        ("memory;duration\n1.536 Mi;9s", Topic.DECIMAL_MARK, ",", 2, Sample("1536Mi", 9)),
        ("rss,memory,duration\n1Gi,2Gi,9s", Topic.MEMORY_COLUMN, "rss", 1, Sample("1024Mi", 9)),
        ("memory,duration,realtime\n1Gi,2m,1m", Topic.DURATION_COLUMN, "realtime", 1, Sample("1024Mi", 60)),
    ],
)
def test_what_is_ambiguous_is_asked(text, topic, answer, line, sample):
    with pytest.raises(Ambiguous) as asked:
        read_samples(text)
    assert (asked.value.topic, asked.value.line) == (topic, line)
    assert answer in asked.value.choices
    assert read_samples(text, answers={topic: answer}).samples == (sample,)


def test_a_column_with_any_title_can_be_named():
    answers = {Topic.MEMORY_COLUMN: "speicher", Topic.DURATION_COLUMN: "Dauer"}
    assert read_samples("Speicher;Dauer\n1Gi;9s", answers=answers).samples == (Sample("1024Mi", 9),)


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("1Gi,9s\n2Gi,9s", 1, "Add a header"),
        ("memory,duration\n", 1, "No row has a value"),
        ("memory,duration\n1Gi,9s\nlots,9s", 3, "`lots` under `memory` is not a size"),
        ("memory,duration\n-1Gi,9s", 2, "is not a size"),
        ("memory,duration\n1Gi,1h 30", 2, "is not a duration"),
        ("memory,duration\n1,5Gi,9s", 2, "more cells than the header"),
        ("memory;duration\n1,5Gi;9s\n2.5Gi;9s", 3, "decimal mark, like the others"),
        ("memory,duration\n1288490188800m,9s", 2, "limit of 64Ti"),
        ("memory (bytes)\n1536", 2, "less than 1Mi"),
        ("memory,Memory\n1Gi,2Gi", 1, "Two columns"),
        ("memory\n" + "1Gi\n" * 50_001, None, "limit of 50,000 rows"),
    ],
    ids=range(11),
)
def test_a_fault_is_named_with_its_line(text, line, said):
    with pytest.raises(ScenarioError, match=said) as raised:
        read_samples(text)
    assert raised.value.line == line


def test_what_was_left_out_is_said():
    assert read_samples(EXPORTS["slurm"]).notes == (
        "Read 2 runs from `MaxRSS` and `Elapsed`.",
        "Left out 1 row with a value missing.",
    )
    assert "line 4 and 5" in read_samples(EXPORTS["totals"]).notes[-1]


def test_only_the_chosen_templates_rows_are_read():
    text = "template,memory\nscan,1Gi\nmerge,8Gi\n"
    assert read_samples(text, "merge").samples == (Sample("8192Mi"),)
    with pytest.raises(ScenarioError, match="The file has `scan` and `merge`"):
        read_samples(text, "other")


@pytest.mark.parametrize(
    ("text", "is_noted"), [("MaxRSS\n1572864K", True), ("memory (GB)\n2", True), ("memory\n2Gi", False)]
)
def test_it_points_out_units_that_other_tools_take_for_powers_of_two(text, is_noted):
    assert any("powers of 1,000" in note for note in read_samples(text).notes) == is_noted

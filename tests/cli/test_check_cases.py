"""`check` on a scenario's further runs, and on what a lesson must keep."""

SCENARIO = """scenario: 1
manifest: "retryStrategy: {limit: 1}"
expect:
  cases:
  - title: A drain
    failures: [{sequence: [deleted]}]
    expect:
      steps:
      - succeeded: 1
"""


def test_a_case_that_misses_is_named_with_its_line(command, write):
    write("s.yaml", SCENARIO)
    done = command("check", "s.yaml")
    assert done.exit_code == 1
    assert "s.yaml:9" in done.output
    assert "A drain: Successes of any step: expected 1, got 0." in " ".join(done.output.split())


def test_a_solution_may_not_change_what_its_lesson_keeps(command, write):
    solution = '{argo: "3.7", manifest: "retryStrategy: {limit: 1, retryPolicy: Always}"}'
    write("kept.yaml", f"{SCENARIO}lesson: {{keep: [release], solution: {solution}}}")
    write("free.yaml", f"{SCENARIO}lesson: {{solution: {solution}}}")
    assert [command("check", name).exit_code for name in ("kept.yaml", "free.yaml")] == [1, 0]

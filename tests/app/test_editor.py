"""What the page gives the editor to show, and the actions in its tooltips."""

from dataclasses import replace


def hover(visitor, word):
    text = visitor.store.scenario.manifest
    answer = visitor.renderer.assistant.hover(text[: text.index(word)], text[text.index(word) :])
    return answer and answer["html"]


def markers(visitor):
    return visitor.last_command("markers")["markers"]


def values(visitor):
    return [each["text"] for each in visitor.last_command("values")["values"]]


def test_the_values_follow_the_text_and_the_release(indexer):
    indexer.edit("? 4", "? 6")
    assert values(indexer) == ["2Gi, 6Gi, 2Gi, 6Gi, 2Gi"]
    indexer.do("header", "release", value="3.6")
    assert values(indexer) == ["no value"]
    assert "<code>lastRetry.exitCode</code> has no value here" in hover(indexer, "? 6")


def test_a_hover_on_a_newer_text_has_no_values_of_the_older_one(indexer):
    before, after = indexer.store.scenario.manifest.split("? 4")
    assert indexer.renderer.assistant.hover(before, "? 4" + after)
    assert indexer.renderer.assistant.hover(before, "? 6" + after) is None


def test_an_underline_counts_as_the_browser_does(new_visitor, example):
    text = example.manifest.replace('memory: "{{', 'memory: "😀{{').replace("? 4", "? x").replace("\n", "\r\n")
    visitor = new_visitor(replace(example, manifest=text)).start()
    encoded = [line.encode("utf-16-le") for line in text.split("\r\n")]
    underlined = [encoded[one["line"] - 1][2 * one["from"] : 2 * one["to"]] for one in markers(visitor)]
    assert "{{=lastRetry.exitCode == '137' ? x : 2}}".encode("utf-16-le") in underlined
    assert visitor.last_command("markers")["length"] == sum(len(line) // 2 + 1 for line in encoded) - 1


def test_a_fix_is_previewed_from_its_marker_and_then_applied(indexer, example):
    fix = next(marker["fix"] for marker in markers(indexer) if marker["severity"] == "warning")
    indexer.do("editor", "preview", **fix["args"])
    assert 'id="fix-preview"' in indexer.html["results"]
    assert indexer.store.scenario.manifest == example.manifest
    indexer.do("findings", "fix", **fix["args"])
    assert [marker for marker in markers(indexer) if marker["severity"] == "warning"] == []


def test_markup_in_a_value_stays_text(indexer):
    indexer.edit("image: ", "workingDir: \"{{='<b>' + retries}}\"\n      image: ")
    assert "&lt;b&gt;0" in hover(indexer, "+ retries")


def test_nothing_gives_the_answer_away_before_the_prediction(visitor):
    visitor.do("header", "lesson", name="limit-counts-retries")

    def shown():
        options = visitor.renderer.assistant.complete("retryStrategy:\n  limit: ", "", explicit=True)["options"]
        return "three attempts" in hover(visitor, "limit:"), any(each.get("detail") for each in options)

    assert shown() == (False, False)
    visitor.do("lesson", "answer", choice=0)
    assert shown() == (True, True)


def test_the_values_of_a_formula_wait_for_the_prediction(visitor):
    visitor.do("header", "lesson", name="request-and-limit")
    assert values(visitor) == []
    assert hover(visitor, "{{=") is None
    visitor.do("lesson", "answer", choice=0)
    assert values(visitor)
    assert "Attempt 1" in hover(visitor, "{{=")

"""Folders and scenarios of several files on the page."""

import builtins
import io
import os

import pytest

from playground import lint
from playground.app.served_folder import ServedFolder
from playground.app.state import folder as folder_state
from playground.disk import folders
from playground.disk.folders import BadInput
from playground.model.scenario import Scenario
from playground.scenario.file import links
from playground.scenario.file.format import to_data
from playground.scenario.reader import read
from tests.app import shop
from tests.app.shop import CONTROLLER, FILES, LIBRARY, NIGHTLY
from tests.cli.check.samples import READS_ITSELF

SETTINGS = ".retry-playground.yaml"
ALL_FINDINGS = lint.complete


@pytest.fixture(autouse=True)
def no_trial_runs(monkeypatch):
    """They would take most of the time."""

    def own_findings(_, result):
        yield ""
        return result.findings

    monkeypatch.setattr(lint, "complete", own_findings)


@pytest.fixture
def visitor(new_visitor):
    return new_visitor(Scenario(shop.library())).start()


def open_folder(visitor, files=FILES, **args):
    visitor.do("workflows", "open", **{"name": "shop", "texts": files, "skipped": {}, **args})
    return visitor


def choose(visitor, query):
    visitor.do("workflows", "choose_first", value=query)
    return visitor


def retype(visitor, old, new):
    """Edit the file that is in the editor."""
    text = visitor.store.scenario.text_of(visitor.store.editor.file)
    assert old in text
    visitor.do("session", "edit", text=text.replace(old, new), revision=visitor.store.editor.revision)


@pytest.fixture
def nightly(visitor):
    return choose(open_folder(visitor), "nightly")


def test_going_back_to_a_workflow_brings_back_its_failures(nightly):
    nightly.do("failures", "add", kind="oom")
    scripted = nightly.store.scenario.failures
    assert choose(nightly, "weekly").store.scenario.failures == ()
    assert choose(nightly, "nightly").store.scenario.failures == scripted != ()


def test_one_file_has_no_bar_and_no_list(visitor):
    assert visitor.html["files"].strip() == visitor.html["workflows"] == ""


def test_the_list_has_streams_sensors_and_templates_and_can_be_searched(visitor):
    open_folder(visitor)
    assert visitor.last_command("popover") == {"id": "workflows"}
    listed = visitor.text("workflows")
    assert "Workflows nightly workflows/nightly.yaml weekly workflows/others.yaml monthly" in listed
    assert "sensor events/sensor.yaml" in listed
    visitor.do("workflows", "search", value="LIBRARY/jobs upl")
    assert visitor.text("workflows").startswith("Single templates jobs › upload library/jobs.yaml shop: 7 files")


@pytest.mark.parametrize(("query", "template"), [("monthly", "resize"), ("sensor", "say"), ("jobs upload", "upload")])
def test_what_is_chosen_runs(visitor, query, template):
    result = choose(open_folder(visitor), query).store.run.result
    assert result.phase == "Succeeded"
    assert visitor.text("files").startswith(query.split()[0])
    assert [node.template for node in result.by_name.values() if node.pod] == [template]


def test_the_only_workflow_opens_unasked(visitor):
    open_folder(visitor, {path: FILES[path] for path in (NIGHTLY, LIBRARY)})
    assert (visitor.store.run.result.name, [*visitor.store.scenario.files]) == ("nightly", [LIBRARY])


def test_stand_ins_and_the_overlay_are_named(nightly):
    assert "The parameter bucket has no value" in nightly.text("source")
    assert f"The nearest is used: {LIBRARY}, not overlays/staging/jobs.yaml. line 1 of jobs.yaml" in nightly.text(
        "source"
    )


def test_a_failure_that_a_stand_in_may_have_caused_says_so(nightly):
    assert "made up" not in nightly.text("verdict")
    retype(nightly, "name: work\n", "name: work\n            when: '{{workflow.parameters.bucket}} =='\n")
    assert "Some values were made up, and may have led to this" in nightly.text("verdict")
    nightly.do("source", "parameter", name="bucket", value="2")
    assert nightly.store.run.verdict.tone == "bad"
    assert "made up" not in nightly.text("verdict")


def test_save_keeps_an_edited_file_that_the_run_no_longer_reads(nightly):
    retype(nightly, "name: jobs", "name: other")
    nightly.do("session", "save")
    assert f"Saved without {LIBRARY}" in nightly.last_command("toast")["text"]
    nightly.do("files", "show", value=LIBRARY)
    retype(nightly, 'limit: "1"', 'limit: "7"')
    nightly.do("session", "save")
    assert read(nightly.last_command("download")["text"]).files[LIBRARY] == shop.library(limit=7)


def test_links_and_saved_files_hold_just_the_files_that_the_run_reads(nightly):
    nightly.together(("session", "save", {}), ("session", "share_link", {"base": "http://localhost/"}))
    assert nightly.last_command("share")["files"] == [CONTROLLER, LIBRARY]
    for command in ("share", "download"):
        assert read(nightly.last_command(command)["text"]).files == {
            path: FILES[path] for path in (CONTROLLER, LIBRARY)
        }


def test_the_markdown_names_the_file_of_a_finding_and_holds_no_other_files_than_the_link(nightly):
    nightly.do("session", "share_markdown", base="http://localhost/")
    text = nightly.last_command("share")["text"]
    assert f"line 1 of `{LIBRARY}`" in text
    assert 'limit: "9"' not in text


def test_an_error_leads_to_its_file_and_is_underlined_only_there(nightly):
    nightly.do("files", "show", value=LIBRARY)
    retype(nightly, "[resize]", "resize")
    nightly.do("files", "show", value="")
    assert nightly.text("verdict").startswith("Line 12 of jobs.yaml cannot be read")
    assert nightly.text("verdict").endswith("Line 12 of jobs.yaml")
    assert nightly.last_command("markers")["markers"] == []
    nightly.do("verdict", "go_to_line", line=12, file=LIBRARY)
    assert "command: resize" in nightly.editor_text
    assert [marker["line"] for marker in nightly.last_command("markers")["markers"]] == [12]


def test_a_fix_changes_and_shows_the_library(visitor, monkeypatch):
    monkeypatch.setattr(lint, "complete", ALL_FINDINGS)
    choose(open_folder(visitor, {**FILES, LIBRARY: FILES[LIBRARY].replace("limit:", "limt:")}), "nightly")
    found = visitor.store.findings.value
    place, finding = next((place, one) for place, one in enumerate(found) if one.fix and one.file == LIBRARY)
    for action in ("preview", "fix"):
        visitor.do("findings", action, place=place, code=finding.code)
    assert visitor.editor_text == visitor.store.scenario.files[LIBRARY] == FILES[LIBRARY]
    assert visitor.last_command("reveal")["file"] == LIBRARY


def test_undo_goes_through_the_edits_of_all_files_and_shows_each(nightly):
    retype(nightly, "name: work", "name: job")
    nightly.do("files", "show", value=LIBRARY)
    retype(nightly, '"1"', '"2"')
    assert "jobs.yaml · library (edited)" in nightly.text("files")
    nightly.undo()
    assert nightly.editor_text == FILES[LIBRARY]
    assert "name: job" in nightly.store.scenario.manifest
    nightly.undo()
    assert nightly.editor_text == FILES[NIGHTLY]


def test_typing_that_crosses_a_switch_of_file_stays_in_its_own(nightly):
    edit = {"text": FILES[NIGHTLY] + "# late\n", "revision": nightly.store.editor.revision}
    nightly.together(
        ("files", "show", {"value": LIBRARY}), ("header", "release", {"value": "3.6"}), ("session", "edit", edit)
    )
    scenario = nightly.store.scenario
    assert (scenario.manifest, scenario.files[LIBRARY], scenario.argo) == (edit["text"], FILES[LIBRARY], "3.6")
    assert nightly.store.editor.file is None


def test_edits_and_the_release_go_along_to_other_workflows(nightly):
    nightly.do("files", "show", value=LIBRARY)
    retype(nightly, '"1"', '"2"')
    nightly.do("header", "release", value="3.6")
    assert LIBRARY not in choose(nightly, "sensor").store.scenario.files
    nightly.open(shop.library("unrelated"))
    scenario = choose(nightly, "monthly").store.scenario
    assert (scenario.files[LIBRARY], scenario.argo) == (shop.library(limit=2), "3.6")
    nightly.do("files", "revert", path=LIBRARY)
    assert nightly.store.scenario.files[LIBRARY] == FILES[LIBRARY]


def test_a_library_is_found_for_a_reference_that_is_typed_in(nightly):
    before = nightly.store.scenario
    retype(nightly, "name: jobs", "name: spare")
    assert "library/unused.yaml" in nightly.store.run.scenario.files
    nightly.undo()
    assert nightly.store.scenario == before


def test_a_file_that_is_added_joins_the_run(visitor):
    choose(open_folder(visitor, {path: text for path, text in FILES.items() if path != CONTROLLER}), "nightly")
    open_folder(visitor, {"controller.yaml": FILES[CONTROLLER]}, add=True)
    assert "controller.yaml" in visitor.store.run.scenario.files


def test_the_settings_are_applied(visitor):
    settings = f'argo: "3.6"\nparameters: {{bucket: ours}}\ncontroller: {CONTROLLER}\nexclude: [library/, events/]\n'
    open_folder(visitor, {**FILES, SETTINGS: settings, "workflows/nearer.yaml": FILES[CONTROLLER]})
    assert "on-upload" not in visitor.text("workflows")
    scenario = choose(visitor, "nightly").store.scenario
    assert (scenario.argo, scenario.parameters) == ("3.6", {"bucket": "ours"})
    assert [*scenario.files] == [CONTROLLER, "overlays/staging/jobs.yaml"]


def test_a_scenario_file_takes_its_manifest_from_among_the_texts(visitor):
    test = f"scenario: 1\nfrom: ../{NIGHTLY}\nparameters: {{bucket: b}}\nfailures: [{{sequence: [1]}}]\n"
    result = choose(open_folder(visitor, {**FILES, "tests/once.yaml": test}), "once").store.run.result
    assert (result.name, sum(bool(node.pod) for node in result.by_name.values())) == ("nightly", 2)


def test_files_that_cannot_be_used_are_listed_with_the_reason(visitor):
    files = {**FILES, SETTINGS: "argoo: 3.6\n", "broken.yaml": FILES[NIGHTLY] + "  - [\n"}
    listed = open_folder(visitor, files, skipped={"<b>.yaml": "It is not a text file."}).text("workflows")
    assert "3 problems with these files <b>.yaml It is not a text file." in listed
    assert f"{SETTINGS}:1 There is no setting argoo. Did you mean argo? These settings are not applied." in listed
    assert "broken.yaml:14" in listed


def test_too_many_files_are_refused(visitor, monkeypatch):
    monkeypatch.setattr(folder_state, "MAX_FILES", 3)
    assert "at most 3 files" in open_folder(visitor).last_command("toast")["text"]
    assert visitor.store.folder is None


# A served folder


@pytest.fixture
def disk(tmp_path):
    return shop.write(tmp_path / "shop")


@pytest.fixture
def served(disk):
    return ServedFolder(disk)


@pytest.fixture
def guest(new_visitor, served):
    return new_visitor(served.current).start()


@pytest.fixture
def save(disk, served, guest):
    """Writes files, or with None removes them, and lets the page follow."""

    def save(files):
        for path, text in files.items():
            shop.write(disk, {path: text}) if text else (disk / path).unlink()
        assert served.refresh()
        assert not served.refresh()

        async def follow():
            guest.renderer.follow(served.current)

        guest.run(follow())
        return guest.store.run.scenario

    return save


def test_a_change_on_disk_is_a_step_and_leaves_the_editor_on_its_file(guest, save):
    assert save({LIBRARY: shop.library(limit=3)}).files[LIBRARY] == shop.library(limit=3)
    assert guest.editor_text == FILES[NIGHTLY]
    guest.undo()
    assert guest.store.scenario.files[LIBRARY] == FILES[LIBRARY]
    assert f"{LIBRARY} is different in the folder" in guest.text("files")


@pytest.mark.parametrize(("answer", "name"), [("keep", "mine"), ("revert", "theirs")])
def test_an_edit_is_kept_when_its_file_changes_on_disk_too(guest, save, answer, name):
    retype(guest, "name: work", "name: mine")
    scenario = save({NIGHTLY: FILES[NIGHTLY].replace("name: work", "name: theirs"), LIBRARY: shop.library(limit=3)})
    assert ("name: mine" in scenario.manifest, scenario.files[LIBRARY]) == (True, shop.library(limit=3))
    assert f"{NIGHTLY} has changed both here and in the folder" in guest.text("files")
    guest.do("files", answer, path=NIGHTLY)
    assert f"name: {name}" in guest.store.scenario.manifest
    assert "changed both" not in guest.text("files")


def test_moved_files_and_new_settings_are_followed(guest, save):
    scenario = save({LIBRARY: None, "workflows/jobs.yaml": FILES[LIBRARY], SETTINGS: 'argo: "3.7"'})
    assert (LIBRARY in scenario.files, "workflows/jobs.yaml" in scenario.files, scenario.argo) == (False, True, "3.7")
    assert save({NIGHTLY: None}).manifest == FILES[NIGHTLY]
    assert f"{NIGHTLY} is no longer in the folder" in guest.text("files")


def test_a_draft_that_differs_from_the_disk_says_so_after_a_reload(guest, new_visitor, served):
    retype(guest, "name: work", "name: mine")
    again = new_visitor(served.current).start(own=to_data(guest.store.scenario))
    assert again.store.scenario == guest.store.scenario
    assert f"{NIGHTLY} is different in the folder" in again.text("files")


def test_each_workflow_takes_the_nearest_settings_and_only_the_files_under_them(visitor):
    team = {f"team/{SETTINGS}": 'argo: "3.5"\nlibraries: ../library', "team/own.yaml": shop.workflow("own", "resize")}
    open_folder(visitor, {**FILES, **team, SETTINGS: 'argo: "3.7"'})
    own, nightly = (choose(visitor, name).store.scenario for name in ("own", "nightly"))
    assert (own.argo, set(own.files)) == ("3.5", {LIBRARY})
    assert (nightly.argo, CONTROLLER in nightly.files) == ("3.7", True)


@pytest.mark.parametrize(("settings", "is_found"), [("", True), ("ignore: [unknown-field]", False)])
def test_the_codes_that_the_settings_ignore_are_not_shown(visitor, settings, is_found):
    open_folder(visitor, {**FILES, NIGHTLY: f"{FILES[NIGHTLY]}  colour: red\n", SETTINGS: settings})
    codes = {one.code for one in choose(visitor, "nightly").store.known_findings}
    assert ("unknown-field" in codes) == is_found


@pytest.mark.parametrize(("settings", "is_offered"), [("", True), ('argo: "4.1"', False)])
def test_a_hang_on_the_default_release_offers_those_that_run(visitor, settings, is_offered):
    choose(open_folder(visitor, {"own.yaml": READS_ITSELF, SETTINGS: settings}), "own")
    assert "Never ends" in visitor.text("verdict")
    assert ("Use 3.5 Use 3.6" in visitor.text("verdict")) == is_offered
    visitor.do("verdict", "release", name="3.6")
    assert ("Succeeded" in visitor.text("verdict"), "Use 3" in visitor.text("verdict")) == (True, False)


def test_a_click_on_a_cell_keeps_the_overview(nightly):
    tab = nightly.renderer.views["what-if"]
    retype(
        nightly,
        "        - - name: work",
        "        - [{name: up, templateRef: {name: jobs, template: upload}}]\n        - - name: work",
    )
    nightly.do("results", "tab", name="what-if")
    before = tab.context()["overview"].value
    for row in before.rows:
        nightly.do("what-if", "cell", key=row.key, cause=row.cells[0].cause.key)
        assert nightly.store.scenario.failures
        assert tab.context()["overview"].value is before
    retype(nightly, "name: up,", "name: down,")
    assert tab.context()["overview"].value is not before


def test_nothing_outside_a_served_folder_is_read(disk, tmp_path):
    outside = shop.write(tmp_path / "outside", {"a.yaml": FILES[CONTROLLER] + "# secret", "b.yaml": "# secret"})
    shop.write(tmp_path, {SETTINGS: 'argo: "3.5"'})
    shop.write(disk, {SETTINGS: f"controller: ../outside/a.yaml\nlibraries: ['{outside}']\n"})
    (disk / "file.yaml").symlink_to(outside / "b.yaml")
    (disk / "folder").symlink_to(outside)
    folder = ServedFolder(disk).current
    assert (set(folder.texts), folder.scope(NIGHTLY).settings.scenario.argo) == ({*FILES, SETTINGS}, Scenario("").argo)
    assert [problem.path for problem in folder.problems] == ["file.yaml", "folder", SETTINGS, SETTINGS]


def test_a_huge_folder_is_refused_unless_the_settings_exclude_enough(disk, monkeypatch):
    monkeypatch.setattr(folders, "MAX_FILES", 4)
    with pytest.raises(BadInput, match="past the playground's limits"):
        ServedFolder(disk)
    shop.write(disk, {SETTINGS: "exclude: ['*.yaml', '!workflows/*']"})
    assert set(ServedFolder(disk).current.texts) == {SETTINGS, NIGHTLY, "workflows/others.yaml"}


def test_no_text_of_a_visitor_makes_the_server_touch_a_file(guest, tmp_path, monkeypatch):
    secret = shop.write(tmp_path, {"secret.yaml": shop.workflow("hidden", "resize")}) / "secret.yaml"
    touched = []

    def watch(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *args, **named: (touched.append(str(args[:1])), real(*args, **named))[1]
        )

    for owner, name in ((builtins, "open"), (io, "open"), (os, "stat"), (os, "lstat"), (os, "scandir")):
        watch(owner, name)
    for path in (str(secret), "../secret.yaml"):
        text = f"scenario: 1\nfrom: '{path}'\n"
        guest.open(text)
        guest.paste(text)
        guest.do("session", "open_link", link=links.encode(read(text)))
        guest.do("session", "restore", scenario={"scenario": 1, "from": path, "path": path}, key="k")
        guest.do("workflows", "choose", path=path, title="hidden")
        for action in ("revert", "keep"):
            guest.do("files", action, path=path)
        guest.do("files", "show", value=path)
    for path in (str(secret), "../secret.yaml"):
        settings = f"controller: '{path}'\nlibraries: ['{path}']\n"
        choose(open_folder(guest, {SETTINGS: settings, "test.yaml": f"scenario: 1\nfrom: '{path}'\n"}), "test")
        assert guest.store.scenario.manifest == ""
    assert [one for one in touched if "secret" in one] == []
    secret.read_text()
    assert "secret" in touched[-1]

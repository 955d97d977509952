"""A folder, opened on the page and given to `serve`."""

from playwright.sync_api import expect

from tests.app import shop
from tests.browser.journey import manifest, open_folder, retype, share, verdict
from tests.browser.launch import serving


def test_a_folder_is_opened_edited_shared_and_followed_on_disk(visit, tmp_path):
    folder = shop.write(tmp_path / "shop", {**shop.FILES, ".git/hidden.yaml": shop.workflow("hidden", "resize")})
    with serving("-m", "playground", "serve", str(folder), "--port", "0", "--no-browser") as (_, address):
        page = visit(address)
        page.get_by_role("button", name="monthly").click()
        expect(page.get_by_label("File in the editor")).to_contain_text("others.yaml")
        page.get_by_label("File in the editor").select_option(shop.LIBRARY)
        expect(page.locator(".cm-content")).to_contain_text("kind: WorkflowTemplate")
        retype(page, '"1"', "5")
        expect(page.get_by_role("button", name="Revert")).to_be_visible()
        shop.write(folder, {shop.LIBRARY: shop.library(limit=7)})
        expect(page.locator("#files")).to_contain_text("has changed both here and in the folder")
        assert "limit: 5" in manifest(page)

        link = share(page)
        expect(page.locator("#share-files li")).to_have_text([shop.CONTROLLER, shop.LIBRARY])
        other = visit(link)
        other.get_by_label("File in the editor").select_option(shop.LIBRARY)
        expect(other.locator(".cm-content")).to_contain_text("limit: 5")

        (folder / "latin.yaml").write_bytes("name: café".encode("latin-1"))
        open_folder(other, folder)
        expect(other.locator("#workflows")).to_contain_text("latin.yaml It is not in UTF-8")
        expect(other.locator("#workflows")).not_to_contain_text("hidden")
        other.keyboard.type("sensor")
        other.keyboard.press("Enter")
        expect(other.locator(".cm-content")).to_contain_text("kind: Sensor")
        expect(verdict(other)).to_contain_text("Succeeded")

"""No draft is lost: to another tab, a reset, an opened file or a browser that stores nothing."""

import json

import pytest
from playwright.sync_api import expect

from tests.site.answers import FIRST
from tests.site.course import ROOT, cell_sources
from tests.site.editing import box, download, open_page, open_saved, write

NAME = "signal_spread"
# Where version 1.0.0 kept its one draft, as plain text.
KEY = f"draft:/{{site}}/_sources/{FIRST}.ipynb:{NAME}"


@pytest.fixture
def address(site_url):
    return f"{site_url}/{FIRST}"


def bring_back(page, text):
    part = page.locator(f"#editor-{NAME}")
    part.get_by_text("Earlier drafts").click()
    part.locator(f'samp:has-text("{text}") + button').click()
    expect(box(page, NAME)).to_have_text(text)


def test_a_draft_of_version_1_opens(page, site, address):
    page.add_init_script(f"localStorage.setItem('{KEY.format(site=site.name)}', 'old = 1')")
    open_page(page, address)
    expect(box(page, NAME)).to_have_text("old = 1")


def test_a_tab_takes_up_what_another_tab_wrote(page, address):
    other = page.context.new_page()
    open_page(page, address)
    write(page, NAME, "begun")
    open_page(other, address)
    write(other, NAME, "finished")
    other.close()
    expect(box(page, NAME)).to_have_text("finished")
    for key in ("ControlOrMeta+z", "End", "!"):
        box(page, NAME).press(key)
    page.reload()
    expect(box(page, NAME)).to_have_text("finished!")


def test_a_draft_that_this_tab_never_heard_of_is_kept_and_so_is_one_that_is_reset(
    page, site, address
):
    open_page(page, address)
    box(page, NAME).focus()
    # A tab hears nothing of its own writes, which makes this like a tab that slept.
    page.evaluate("key => localStorage.setItem(key, 'finished')", KEY.format(site=site.name))
    write(page, NAME, "stale")
    page.get_by_role("button", name="Start again").first.click()
    page.reload()
    expect(box(page, NAME)).to_contain_text("raise NotImplementedError()")
    bring_back(page, "finished")
    bring_back(page, "stale")


def test_with_storage_blocked_one_can_still_write_and_is_told_to_download(page, address, tmp_path):
    page.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new Error('blocked') }})"
    )
    open_page(page, address)
    write(page, NAME, "mine")
    expect(page.get_by_text("will not save your draft")).to_be_visible()
    page.get_by_role("button", name="Start again").first.click()
    bring_back(page, "mine")
    with page.expect_event("dialog") as leaving:
        page.evaluate("setTimeout(() => location.reload())")
    leaving.value.dismiss()
    assert cell_sources(download(page, tmp_path))[NAME] == "mine"


def test_leaving_asks_first_until_the_answers_are_downloaded(page, address, tmp_path):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    open_page(page, address)
    write(page, NAME, "mine")
    with page.expect_navigation():
        page.locator("a.left-prev").click()
    assert not asked
    open_page(page, address)
    expect(page.get_by_text("only in this browser").first).to_be_visible()
    box(page, NAME).click()
    page.reload()
    assert asked == ["beforeunload"]
    download(page, tmp_path)
    expect(page.get_by_text("only in this browser")).to_have_count(0)
    page.reload()
    assert asked == ["beforeunload"]


def test_with_storage_full_the_stored_draft_outlives_a_reset(page, address):
    open_page(page, address)
    write(page, NAME, long := "mine " * 99)
    page.evaluate("""() => {
        for (let size = 2 ** 23; size >= 1; size /= 2) {
            try { localStorage.setItem(size, "x".repeat(size)) } catch {}
        }
    }""")
    page.get_by_role("button", name="Start again").first.click()
    expect(page.get_by_text("will not save your draft")).to_be_visible()
    open_page(other := page.context.new_page(), address)
    expect(box(other, NAME)).to_have_text(long)


def test_a_saved_notebook_opens_again_and_another_file_changes_nothing(page, address, tmp_path):
    open_page(page, address)
    write(page, NAME, "saved")
    write(page, "explain", "My words")
    saved = download(page, tmp_path)
    expect(page.get_by_text("Still blank: deep_stack.")).to_be_visible()
    write(page, NAME, "later")
    write(page, "explain", "Other words")

    other = ROOT / "exercises/03-gradient-spread/gradient_spread.ipynb"
    expect(open_saved(page, other)).to_contain_text("none of this assignment's answer cells")
    expect(open_saved(page, ROOT / "README.md")).to_contain_text("README.md is not a notebook")
    expect(box(page, "explain")).to_have_value("Other words")

    expect(open_saved(page, saved)).to_contain_text("Opened")
    assert cell_sources(download(page, tmp_path / "again")) == cell_sources(saved)
    expect(page.locator(".editor-preview")).to_contain_text("My words")
    bring_back(page, "later")

    # As other editors save it: a byte-order mark, only ids for metadata, and cells of one's own.
    cells = json.loads(saved.read_bytes())["cells"]
    for cell in cells:
        cell["metadata"] = {"id": cell.pop("id")}
    blank = json.loads((ROOT / f"{FIRST}.ipynb").read_bytes())["cells"]
    cells += [cell for cell in blank if cell["id"] == NAME]
    cells.append({"cell_type": "code", "source": "helper = 1"})
    (edited := tmp_path / "edited.ipynb").write_text(json.dumps({"cells": cells}), "utf-8-sig")
    write(page, NAME, "latest")
    expect(open_saved(page, edited)).to_contain_text("no place for 1 of its cells")
    expect(box(page, NAME)).to_have_text("saved")

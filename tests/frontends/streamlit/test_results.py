import re

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest
from support.result_rows import BOX, CUP, make_results, make_row
from support.results_screen import redirect_shipped_results, write_shipped_results

from ecobin.catalogue import ITEMS

CELL_SELECTOR = ".res-matrix td button"


@pytest.fixture
def app(tmp_path):
    """The page's Dirt section, on stub results."""
    write_shipped_results(tmp_path)
    script = (
        "from ecobin.frontends.streamlit.results import render_dashboard\n"
        "from ecobin.ui.results.screen import build_screen\n"
        "render_dashboard(build_screen)"
    )
    app = AppTest.from_string(script, default_timeout=120)
    app.query_params["section"] = "Dirt"
    with redirect_shipped_results(tmp_path):
        yield app.run()


def test_threshold_slider_updates_cards(app):
    markup = "".join(element.proto.body for element in app.slider[0].set_value(20.0).run().get("html"))
    assert "100.0%</b><span>Dirty kept" in markup
    assert "50.0%</b><span>False override" in markup


def test_slider_keys_are_namespaced(app):
    assert [slider.key.startswith("results-") for slider in app.slider] == [True, True]


def test_model_selection_updates_query_parameter(app):
    assert not app.selectbox("results-results").select("greensort").run().exception
    assert app.query_params["results"] in ("greensort", ["greensort"])


def upload_results(page, app_url, content):
    page.goto(f"{app_url}/results?section=Compare")
    file = {"name": "mine.json", "mimeType": "application/json", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


@pytest.fixture
def matrix_page(page, app_url):
    """A phone that shows the item matrix of an uploaded run."""
    paper_items = [item.id for item in ITEMS.values() if item.in_paper]
    results = make_results(
        [make_row(BOX, CUP), *(make_row(item, item) for item in paper_items)], data="my bins"
    )
    upload_results(page, app_url, results.to_json())
    expect(page.get_by_text("Measured on: my bins")).to_be_visible()
    page.get_by_text("Confusion matrix", exact=True).tap()
    expect(page).to_have_url(re.compile(r"section=Confusion(\+|%20)matrix"))
    page.get_by_text("By item", exact=True).tap()
    expect(page.locator(CELL_SELECTOR)).to_have_count(len(paper_items) + 1)
    return page


@pytest.mark.browser
def test_upload_shows_error_and_accepts_next_file(page, app_url):
    upload_results(page, app_url, b'{"format": 99}')
    expect(page.get_by_text("from a newer EcoBin")).to_be_visible()
    content = make_results([make_row(BOX, CUP)], data="my bins").to_json()
    file = {"name": "mine.json", "mimeType": "application/json", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Measured on: my bins")).to_be_visible()


@pytest.mark.browser
def test_matrix_fits_phone_and_opens_photo_dialog_on_each_tap(matrix_page):
    assert matrix_page.locator(".res-scroll").evaluate("(each) => each.scrollWidth <= each.clientWidth")
    dialog = matrix_page.get_by_role("dialog")
    for _ in range(2):
        matrix_page.locator("td .res-incorrect").tap()
        expect(dialog).to_contain_text("Cardboard box → Paper cup")
        expect(dialog).to_contain_text("0.jpg")
        dialog.get_by_label("Close").tap()
        expect(dialog).to_be_hidden()


@pytest.mark.browser
def test_reload_reports_that_own_results_are_gone(page, app_url):
    upload_results(page, app_url, make_results([make_row(BOX, CUP)], data="my bins").to_json())
    expect(page).to_have_url(re.compile("results=file-1"))
    page.reload()
    expect(page.get_by_text("no longer loaded")).to_be_visible()
    expect(page.get_by_text("Measured on")).to_have_count(0)


@pytest.mark.browser
def test_matrix_is_on_first_desktop_screen_and_survives_interrupted_reruns(page, app_url):
    page.set_viewport_size({"width": 1366, "height": 800})
    page.goto(f"{app_url}/results")
    expect(page.locator(".res-matrix table")).to_be_in_viewport(ratio=1)
    for name in ("Items", "Calibration", "Compare", "Dirt", "Training", "Speed"):
        page.get_by_text(name, exact=True).first.click()
    expect(page.get_by_text("How fast is an answer?").first).to_be_visible()
    expect(page.get_by_test_id("stException")).to_have_count(0)


@pytest.mark.browser
def test_paper_page_survives_interrupted_reruns(page, app_url):
    page.goto(f"{app_url}/paper")
    for _ in range(3):
        for name in ("Clean can", "Banana peel"):
            page.get_by_text(name, exact=True).first.click()
    expect(page.get_by_text("Table 3. McNemar's test on real photos")).to_be_visible()
    expect(page.get_by_test_id("stException")).to_have_count(0)

"""The page in a real browser."""

import os
import re
import shutil
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from graphkin.cli import main
from graphkin.io.results.write import read_result_table

OFFLINE_FLAGS = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-first-run"),
]
TITLE = "</title><script>alert(1)</script>"


def skip_or_fail(requirement):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {requirement}")


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def browser(request):
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        skip_or_fail("playwright")
    path = shutil.which(request.param) or skip_or_fail(request.param)
    with sync_playwright() as playwright:
        if request.param == "chromium":
            yield playwright.chromium.launch(executable_path=path, args=OFFLINE_FLAGS)
        else:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)


# Playwright cannot emulate media, or reach the clipboard, in Debian's Firefox.
chromium_only = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


@pytest.fixture(scope="module")
def page_url(results, tmp_path_factory):
    out = tmp_path_factory.mktemp("page") / "report.html"
    directories = [str(results / name) for name in ("hits", "many", "screen", "groups", "peers")]
    assert main(["report", *directories, f"--out={out}", f"--title={TITLE}"]) == 0
    return out.as_uri()


@pytest.fixture
def page(browser, page_url):
    """Every test also checks that the page logs no error and requests no other URL."""
    page, errors, requests = browser.new_page(), [], []
    for event in "console", "pageerror", "dialog":
        page.on(event, lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.set_default_timeout(15_000)
    page.goto(page_url)
    yield page
    page.close()
    assert errors == []
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} <= {page_url}


def locate_table(scope, title):
    return scope.locator(f"details.table:has(> summary:has-text('{title}'))").first


def read_column(table_locator, column_number):
    return table_locator.locator(
        f"tbody tr:visible > :nth-child({column_number})"
    ).all_inner_texts()


def search(page, text):
    page.locator("#search input").fill(text)
    page.locator("#search-results", has_text=text).wait_for()
    return page.locator("#search-results").inner_text()


def test_names_are_escaped(page):
    assert page.title() == TITLE
    for name in "<script>", "</td><img src=x>":
        search(page, name)
        page.locator("#search-results button").first.click()
        assert page.locator("#detail p").first.inner_text() == name
        assert page.locator("svg text", has_text=name).count()
    assert page.locator("script").count() == 1
    assert page.locator("i, td b, th b, summary b, img").count() == 0


def test_the_search_gives_the_status_of_any_name(page):
    assert "A query gene." in search(page, "G1")
    assert re.search(r"Rank \d+ of 11\d", search(page, "g60"))
    assert "unreachable" in search(page, "far1")
    assert "left out: not found" in search(page, "lost")
    assert re.search("fra1 is unknown.*Nearest:.*far1", search(page, "fra1"), re.S)
    assert "at confidence" in search(page, "s17")


def test_a_selected_gene_highlights_its_edges_and_shows_its_details(page):
    hits = page.locator("#query-hits")
    locate_table(hits, "Candidates").get_by_role("button", name="g3", exact=True).press("Enter")
    assert hits.locator(".edges .highlighted").count() == 3
    assert {"g0", "g1", "g2"} < set(hits.locator(".nodes .highlighted").all_text_contents())
    assert re.search(r"All its edges to the query: (g[012] \S+ ?){3}", page.inner_text("#detail"))
    hits.locator('.nodes [data-key="g7"]').press("Enter")
    assert hits.locator("tr.highlighted th").inner_text() == "g7"
    count_truncated = (
        "cells => cells.filter(cell => cell.scrollHeight > cell.clientHeight + 1).length"
    )
    assert hits.locator(".long").evaluate_all(count_truncated) == 0


def test_sorting_is_numeric_and_reversible(page):
    candidates = locate_table(page, "Candidates")
    genes, ranks = read_column(candidates, 2), list(map(str, range(1, 21)))
    candidates.get_by_role("button", name="Gene").click()
    numbered = [int(gene[1:]) for gene in read_column(candidates, 2) if gene.startswith("g")]
    assert read_column(candidates, 2) != genes and numbered == sorted(numbered)
    for expected in ranks, ranks[::-1]:
        candidates.get_by_role("button", name="Rank").press("Enter")
        assert read_column(candidates, 1) == expected


def test_each_query_links_to_its_panel_and_weak_ones_are_marked(page, results):
    many = page.locator("#query-many")
    queries = locate_table(many, "Queries")
    statuses = read_result_table(results / "many/queries.tsv").verdict
    queries.get_by_role("searchbox").fill("coherent")
    assert len(read_column(queries, 1)) == (statuses == "coherent").sum() < len(statuses)
    queries.get_by_role("searchbox").fill("stray")
    assert queries.locator("tr[data-tone=weak]:visible").count() == 3
    panel = many.locator('[data-panel="stray 1"]')
    assert panel.locator("svg").count() == 0
    queries.get_by_role("button", name="stray 1").click()
    assert (
        panel.locator("svg").is_visible()
        and len(read_column(locate_table(panel, "Candidates"), 1)) == 14
    )
    assert locate_table(many, "left out").locator("tbody th").text_content() == "gone"


def test_a_sample_a_branch_or_a_cluster_links_the_figures_and_tables(page, results):
    groups = page.locator("#clustering-groups")
    items = read_result_table(results / "groups/clusters.tsv")
    locate_table(groups, "Clusters").get_by_role("button", name="2", exact=True).click()
    samples, markers = locate_table(groups, "least confident"), locate_table(groups, "Markers")
    assert set(read_column(samples, 1)) == set(items["sample"][items.cluster == 2])
    assert {cluster_name[:9] for cluster_name in read_column(markers, 1)} == {"Cluster 2"}
    assert groups.locator("figure:has(.overlay)").count() == 4
    page.keyboard.press("Escape")
    assert len(read_column(samples, 1)) == 24 and not groups.locator(".overlay").count()
    tree = groups.locator("#clustering-groups-dendrogram-figure")
    tree.locator("text", has_text=re.compile("^s17$")).click()
    assert samples.locator("tr.highlighted th").inner_text() == "s17"
    tree.locator(".frame").press("ArrowDown")
    assert page.inner_text("#detail p").startswith("A branch: 1")
    page.keyboard.press("Escape")
    markers.get_by_role("combobox").select_option(index=1)
    assert {cluster_name[:9] for cluster_name in read_column(markers, 1)} == {"Cluster 1"}


def test_the_page_is_usable_in_a_narrow_viewport(page):
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    get_font_sizes = "all => all.map(t => parseFloat(getComputedStyle(t).fontSize) * Math.hypot(t.getScreenCTM().a, t.getScreenCTM().b))"  # noqa: E501
    assert min(page.locator("svg text").evaluate_all(get_font_sizes)) >= 8
    candidates = locate_table(page, "Candidates")
    candidates.locator(".scroll-hint").wait_for()
    candidates.locator(".scroll").evaluate("frame => frame.scrollLeft = 2000")
    assert 0 <= candidates.locator("tbody th").first.bounding_box()["x"] < 100
    page.locator("nav details:not([open]) summary").click()
    page.locator("nav a", has_text="groups").click()
    assert 0 < page.locator("#clustering-groups h3").bounding_box()["y"] < 200


def test_the_filter_matches_its_input_after_back_navigation(page, browser):
    locate_table(page, "least confident").get_by_role("searchbox").fill("S2")
    page.evaluate("addEventListener('unload', () => {})")  # disables the back-forward cache
    page.goto("about:blank")
    page.evaluate("history.back()")
    samples = locate_table(page, "least confident")
    refilled = browser.browser_type.name == "chromium"  # Firefox resets the inputs
    samples.locator("output", has_text="5 of 24" if refilled else "").wait_for(state="attached")
    assert len(read_column(samples, 1)) == (
        5 if samples.get_by_role("searchbox").input_value() else 24
    )


@chromium_only
def test_tables_and_figures_are_saved(page, results):
    candidates = locate_table(page, "Candidates")
    with page.expect_download() as download:
        candidates.get_by_role("button", name="TSV").click()
    written = pd.read_csv(download.value.path(), sep="\t")
    stored = read_result_table(results / "hits/candidates.tsv")
    assert list(written.Gene) == list(stored.gene) and list(written.p) == pytest.approx(
        list(stored.p_value)
    )
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    candidates.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == download.value.path().read_text()
    for figure, button in ("query-hits-network", "middle"), ("clustering-groups-heat-map", "left"):
        with page.expect_download() as download:
            page.locator(f"#{figure}-figure .save").click(button=button)
        assert download.value.suggested_filename == f"{figure}.png"
        assert (np.asarray(Image.open(download.value.path()).convert("L")) < 200).mean() > 0.01


@chromium_only
def test_print_has_headers_collapsed_tables_and_the_filter(page):
    from pypdf import PdfReader

    locate_table(page, "least confident").get_by_role("searchbox").fill("s2")
    text = " ".join(
        " ".join(entry.extract_text().split()) for entry in PdfReader(BytesIO(page.pdf())).pages
    )
    assert "5 of 24 rows, filtered by “s2”" in text.replace("ﬁ", "fi")
    assert "Separation of the clusters" in text
    assert text.count("Moderated t") > 2  # once on each page of the table


@chromium_only
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_serious_accessibility_violation(page, scheme):
    from axe_playwright_python.sync_playwright import Axe

    page.emulate_media(color_scheme=scheme)
    text_colour = page.locator("#clustering-groups svg text").first.evaluate(
        "t => getComputedStyle(t).fill"
    )
    assert (int(re.findall(r"\d+", text_colour)[0]) > 128) == (scheme == "dark")
    page.locator("[data-kind=gene] tbody button").first.click()
    context = {
        "include": [
            "nav",
            "#findings",
            "#query-hits",
            "#query-screen",
            "#clustering-groups",
            "#detail",
        ]
    }
    errors = Axe().run(page, context).response["violations"]
    assert [entry["id"] for entry in errors if entry["impact"] in ("serious", "critical")] == []

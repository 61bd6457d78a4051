import re
import shutil
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st

from theorems import catalog, check, claim, le, spaces
from theorems.report.html import page

MARKUP = '<img src=x onerror="document.title=1"></pre></style> & {{ 7 * 7 }}'


@pytest.fixture(scope="module")
def marked_up():
    @claim(text=st.just(MARKUP), A=spaces.real(2, 2), premises={MARKUP: lambda text: bool(text)}, source=MARKUP)
    def entries_are_small(A):
        return le(A, 1 / 3)

    entries_are_small.body.__doc__ = MARKUP
    return entries_are_small


@pytest.fixture
def results(marked_up):
    return [check(marked_up, seed=0), check(catalog.theorem_1, cases=2000), check(catalog.r_implies_p, seed=0)]


def test_users_text_stays_text(results):
    for html in page(results), results[0]._repr_html_():
        assert "<img" not in html and html.count("&lt;img src=x") >= 4 and "{{ 7 * 7 }}" in html


def test_the_numpy_to_copy_is_the_witness(results):
    source = re.search(r"NumPy</summary><pre>(.*?)</pre>", results[2]._repr_html_(), re.DOTALL)[1]
    copied = {}
    exec(source, {"np": np}, copied)
    assert not catalog.r_implies_p(**copied)


def test_latex_has_matrices_and_fractions(results):
    result = replace(
        results[2], witness={"S": np.array([[1 / 3, -2e-30]])}, exact_witness={"S": np.array([[Fraction(1, 3), None]])}
    )
    assert r"S = \begin{pmatrix} \tfrac{1}{3} &amp; -2 \times 10^{-30} \end{pmatrix}" in result._repr_html_()


def test_the_catalogues_page_has_its_figures_and_nothing_from_outside(results):
    html = page(results[1:], of_catalogue=True)
    assert html.count('<img src="data:image/svg+xml') == 3 and "Both theorems stand" in html
    assert all(target.startswith(("#", "data:")) for target in re.findall(r'(?:src|href)="([^"]*)"', html))


@pytest.mark.browser
def test_in_a_browser(results, tmp_path):
    from playwright.sync_api import sync_playwright

    (tmp_path / "mine.html").write_text(page(results), encoding="utf-8")
    (tmp_path / "catalogue.html").write_text(page(results[1:], of_catalogue=True), encoding="utf-8")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("google-chrome"))
        tab, requests = browser.new_page(viewport={"width": 400, "height": 800}, offline=True), []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((tmp_path / "mine.html").as_uri())
        assert tab.title() == "Claims checked" and tab.locator("article .statement").first.inner_text() == MARKUP
        assert "1 survived" in tab.locator("#summary").inner_text()
        tab.get_by_role("link", name="r_implies_p").click()
        tab.locator("#claim-3").get_by_text("The witness in NumPy").click()
        tab.locator("#claim-3 pre", has_text="np.array").click()
        assert tab.evaluate("getSelection().toString()").startswith("S = np.array")
        tab.goto((tmp_path / "catalogue.html").as_uri())
        assert tab.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
        assert tab.evaluate("document.documentElement.scrollWidth") <= 400
        assert all(url.startswith(("file:", "data:")) for url in requests)

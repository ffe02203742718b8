"""Rendered pages in Chromium, and a notebook in JupyterLab."""

import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import nbformat
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from conftest import require
from mrlab.project import template
from mrlab.study import report
from study_tools import ODD_NAMES, write_study

pytestmark = pytest.mark.browser
JOBS = ("wordcount", "tfidf", "jaccard", "friends", "pagerank")
TEXTS = ["ash birch cedar grow in a private wood", "ash birch fir", "fir yew 红楼"]
PATIENCE = 120_000  # milliseconds


@pytest.fixture
def page():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    require(chromium, "Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page()
        page.set_default_timeout(PATIENCE)
        yield page
        browser.close()


@pytest.fixture
def texts(tmp_path):
    path = tmp_path / "texts.csv"
    pd.DataFrame({"id": ODD_NAMES, "text": TEXTS}).to_csv(path, index=False)
    return path


@pytest.fixture
def rendered(tmp_path, texts):
    links = [("a", "hub"), *(("hub", name) for name in ODD_NAMES)]
    pd.DataFrame(links, columns=["source", "target"]).to_csv(tmp_path / "links.csv", index=False)
    study = f"""
        title: {ODD_NAMES[0]} {ODD_NAMES[1]}
        runs:
        - {{notebook: wordcount, datasets: ['{texts}']}}
        - {{notebook: tfidf, datasets: [texts.csv]}}
        - {{notebook: jaccard, datasets: [texts.csv]}}
        - {{notebook: friends, datasets: [links.csv], parameters: {{users: a}}}}
        - {{notebook: pagerank, datasets: [links.csv]}}
    """
    outcome = report(write_study(tmp_path, study))
    assert outcome.problems == []
    return outcome.index


def test_every_page_is_self_contained_and_shows_names_as_text(rendered, page, tmp_path):
    faults = []
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.set_viewport_size({"width": 360, "height": 700})
    pages = {job: next(rendered.parent.glob(f"runs/{job}-*.html")) for job in JOBS} | {"index": rendered}
    for name, path in pages.items():
        page.goto(path.as_uri())
        assert [fault for fault in faults if not str(fault).startswith("data:")] == []
        assert page.locator("script, details[open]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        targets = [urlsplit(url) for url in page.eval_on_selector_all("a", "links => links.map(link => link.href)")]
        assert {target.scheme for target in targets} == {"file"}
        linked = {Path(url2pathname(target.path)) for target in targets}
        assert all(target.exists() for target in linked)
        assert linked >= ({pages[job] for job in JOBS} if name == "index" else {rendered})
        text = page.inner_text("body")
        assert f"{ODD_NAMES[0]} {ODD_NAMES[1]}" in text
        assert "<" not in text.replace(ODD_NAMES[0], ""), "markup shown as text"
        assert not set("$\\") & set(text.replace(ODD_NAMES[1], "")), "raw TeX"
        assert name == "index" or page.locator("math").first.bounding_box()["width"] > 0
        for place in ("td", "svg text") if name in JOBS[1:] else ():
            shown = " ".join(page.locator(place).all_text_contents())
            assert all(odd in shown for odd in ODD_NAMES), (name, place)
    assert "<svg" in (rendered.parent / "timing.svg").read_text(encoding="utf-8")
    for path in rendered.parent.rglob("*.*"):
        for secret in (str(tmp_path), str(template(".").resolve()) + os.sep, "private wood"):
            assert secret.encode() not in path.read_bytes(), path


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab on loopback, with settings of its own."""
    token, home = secrets.token_hex(16), tmp_path / ".jupyter"
    folders = {f"JUPYTER_{name}_DIR": str(home / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += [
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    environment = os.environ | folders | {"JUPYTER_TOKEN": token, "IPYTHONDIR": str(home / "ipython")}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            while not (ports := [each.laddr.port for each in psutil.Process(server.pid).net_connections()]):
                assert server.poll() is None
                time.sleep(0.2)
            yield f"http://127.0.0.1:{ports[0]}/lab/tree/{{}}?token={token}"
        finally:
            server.terminate()


def test_a_notebook_runs_in_jupyterlab(page, texts, lab, tmp_path):
    notebook = nbformat.read(template("notebooks/jaccard.ipynb"), as_version=4)
    notebook.cells[1].source = notebook.cells[1].source.replace('"jaccard-small"', '"texts.csv"')
    notebook.cells.append(nbformat.v4.new_code_cell("result"))
    nbformat.write(notebook, tmp_path / "jaccard.ipynb")
    page.set_viewport_size({"width": 1100, "height": 9000})  # JupyterLab draws only the cells in view
    page.goto(lab.format("jaccard.ipynb"))
    page.get_by_text("| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu-item[data-command$=":run-all"]').click()
    errors = page.locator('[data-mime-type="application/vnd.jupyter.stderr"]', has_text="Error")
    last = page.locator(".jp-OutputArea-output", has_text="jaccard: 2 rows")
    last.or_(errors).first.wait_for()
    assert errors.all_inner_texts() == []
    for name in ODD_NAMES:
        expect(last).to_contain_text(name)
    assert page.locator(".jp-OutputArea-output mjx-container").count() == 0
    assert page.locator(".jp-OutputArea-output img").count() >= 2

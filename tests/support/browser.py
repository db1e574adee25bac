"""The system's Chromium, driven by Playwright. Its pages can reach loopback and nothing else."""

import shutil

import pytest

PHONE = {"viewport": {"width": 375, "height": 667}, "device_scale_factor": 2, "is_mobile": True, "has_touch": True}

# Chromium would start renderers for its own toolbar in each new profile, which costs more than most tests do.
_UNUSED = (
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PreloadTopChromeWebUI"),
    *("InitialWebUI", "WebUIReloadButton", "SpareRendererForSitePerProcess"),
)
_FLAGS = [
    f"--disable-features={','.join(_UNUSED)}",
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]


def launch_options(*, needs_preferences=False):
    """The headless shell is the same engine for far less work, but it reads no profile's preferences."""
    shell = None if needs_preferences else shutil.which("chromium-headless-shell")
    if (executable := shell or shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("Chromium is not installed")
    return {"executable_path": executable, "args": _FLAGS}


def once_loaded(locator):
    """After a click or a key has led to a new page: a control shows before the page's scripts listen to it."""
    locator.wait_for(state="attached")
    locator.page.wait_for_load_state()
    return locator


# From here on Playwright keeps an event loop in this thread, so a test that needs its own runs it in another.
@pytest.fixture(scope="session")
def playwright():
    sync_api = pytest.importorskip("playwright.sync_api")
    sync_api.expect.set_options(timeout=30_000)  # as long as an action waits
    with sync_api.sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def browser(playwright):
    with playwright.chromium.launch(**launch_options()) as chromium:
        yield chromium


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh profile, given context options. A script error or a CSP breach fails the test."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: faults.append(line.text) if "Content Security Policy" in line.text else None)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []

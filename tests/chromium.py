"""Headless Chromium, from the PATH. Set CISGRAPH_SCREENSHOTS to a folder to keep its pictures."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    "--window-size=1400,1000",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Page(webdriver.Chrome):
    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(it => it.textContent)"
        return self.execute_script(script, selector)

    def wait_for(self, selector):
        return WebDriverWait(self, 90, 0.2).until(lambda _: self.all(selector), selector)[0]

    def log_in(self, address, password):
        self.get(address)
        self.wait_for("input[data-testid=password]").send_keys(password, Keys.ENTER)

    def settle(self):
        """Wait until Browser's layout has come to rest."""
        places = [None]

        def is_still(_):
            places.append([node.get_attribute("transform") for node in self.all("g.node")])
            return places[-1] == places[-2]

        WebDriverWait(self, 60, 0.5).until(is_still)

    def keep_picture(self, name):
        if folder := os.environ.get("CISGRAPH_SCREENSHOTS"):
            self.save_screenshot(Path(folder) / f"{name}.png")


@contextmanager
def chromium():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    with Page(options, webdriver.ChromeService(driver)) as page:
        yield page

"""Retake serve.png with the built-in model: python docs/images/retake.py. It needs Chromium."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def photograph(address: str) -> None:
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or sys.exit("Install Chromium first: apt-get install chromium")
        browser = playwright.chromium.launch(
            executable_path=program, args=[*LOOPBACK_ONLY, "--disable-lcd-text"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 820})
        page.goto(address)
        page.get_by_role("button", name="Extract events").click()
        page.locator(".eeqa-card").first.hover()
        page.screenshot(path=Path(__file__).with_name("serve.png"))


if __name__ == "__main__":
    command = [sys.executable, "-m", "eeqa", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = server.stderr.readline()
            photograph((re.search(r"http://\S+", said) or sys.exit(said))[0])
        finally:
            server.terminate()

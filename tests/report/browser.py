"""Lay a page out in headless Chromium, and ask questions of it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--window-size=1400,1000",
]  # fmt: skip

# A frame gives the page any width; a headless window will not go as narrow as a phone.
_HOST = """<!doctype html><meta charset="utf-8">
<iframe width="{width}" height="{height}" srcdoc="{page}"></iframe><pre id="answer"></pre>
<script>
onload = () => {{
  const window = frames[0], document = window.document;
  answer.textContent = JSON.stringify({expression});
}};
</script>"""


def _chromium(folder, *arguments):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not on the path")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [program, *_FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}", *arguments]
    return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()


def evaluate(page, expression, folder, width=1200, height=800):
    """The value of a JavaScript expression on the page."""
    host = folder / "host.html"
    filled = _HOST.format(width=width, height=height, page=html.escape(page), expression=expression)
    host.write_text(filled, "utf-8")
    dom = _chromium(folder, "--dump-dom", host.as_uri())
    return json.loads(html.unescape(re.search('<pre id="answer">(.*?)</pre>', dom, re.DOTALL)[1]))


def printed(path):
    """The page as a PDF."""
    _chromium(path.parent, f"--print-to-pdf={path.with_suffix('.pdf')}", path.as_uri())
    return path.with_suffix(".pdf").read_bytes()

"""A fit's report, open in a browser with the window of a small laptop."""
import csv
import re
from pathlib import Path
from typing import Any

from tests.support.browsers import Browser, wait_for
from tests.support.programs import Fit, execute

WINDOW = (1366, 650)

# Goes before the page's own script.
PROBE = """<script>
window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));
</script>"""

# The map's frame is its only line of this colour.
FIND_FRAME = """
const canvas = document.getElementById("map"), box = canvas.getBoundingClientRect();
const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
const row = [...Array(canvas.height).keys()].map((y) => [y, [...Array(canvas.width).keys()]
  .filter((x) => [200, 204, 210, 255].every((v, i) => data[4 * (y * canvas.width + x) + i] === v))])
  .find(([, xs]) => xs.length > 50);
return [box.left + row[1][0], box.top + row[0], box.left + row[1].pop(), box.bottom - 2];
"""


class Page:
    def __init__(self, browser: Browser, fit: Fit, folder: Path) -> None:
        self.browser, self.folder = browser, folder
        source = fit.read("report.html").decode()
        assert not re.search(r"https?:|\b(src|href)=|url\(|@import", source)
        copy = folder / "report.html"
        copy.write_text(source.replace("<style>", PROBE + "<style>", 1))
        browser.resize(*WINDOW)
        browser.send("Navigate", url=copy.as_uri())
        self.check()

    def check(self) -> None:
        """No page may have an error, or a figure that is no number."""
        assert self.browser.run("return window.errors") == []
        shown = [self.text("body"), *self.each("svg", "node.outerHTML")]
        assert not re.search("NaN|undefined|null|Infinity|false", str(shown))

    def each(self, selector: str, expression: str = "node.textContent") -> Any:
        script = f"return [...document.querySelectorAll(arguments[0])].map((node) => {expression})"
        return self.browser.run(script, selector)

    def text(self, selector: str) -> str:
        """What can be seen of it."""
        return " ".join(self.each(selector, "node.checkVisibility() ? node.innerText : ''"))

    def table(self, selector: str) -> list[dict[str, str]]:
        cells = "[...node.cells].map((cell) => cell.textContent.replace(/\\u00a0/g, ' '))"
        headings, *rows = self.each(f"{selector} tr", cells)
        return [dict(zip(headings, row)) for row in rows]

    def numbers(self, selector: str, heading: str) -> list[float]:
        texts = [row[heading] for row in self.table(selector)]
        return [float(re.sub("[,%×]", "", text).replace("−", "-")) for text in texts]

    def click(self, selector: str, text: str = "") -> None:
        """With the pointer, on the first match whose text starts so."""
        self.browser.point(self.browser.run("""
            const node = [...document.querySelectorAll(arguments[0])]
              .find((each) => each.textContent.startsWith(arguments[1]));
            node.scrollIntoView({ block: "nearest" });
            const box = node.getBoundingClientRect();
            return [box.left + box.width / 2, box.top + box.height / 2];
        """, selector, text), "Down", "Up")

    def go_to(self, kind: Any, text: Any) -> None:
        """`kind` is a level, or "node"."""
        self.browser.run("""
            document.getElementById("go-kind").value = arguments[0];
            document.getElementById("go-text").value = arguments[1];
            document.getElementById("go-text").focus();
        """, str(kind), str(text))
        self.browser.press("Enter")

    def on_map(self, *shares: tuple[float, float]) -> list[tuple[float, float]]:
        """The places in the window that are these shares of the way across and down the map."""
        self.browser.point((1, 1))
        self.each("#map", "node.scrollIntoView({ block: 'nearest' })")
        self.browser.settle()
        left, top, right, bottom = self.browser.run(FIND_FRAME)
        return [(left + x * (right - left), top + y * (bottom - top)) for x, y in shares]

    def tip(self) -> list[str]:
        return list(self.each("#tip:not([hidden]) div"))

    def tip_at(self, across: float, down: float) -> list[str]:
        self.browser.point(*self.on_map((across, down)))
        return self.tip()

    def spreadsheet(self, selector: str) -> list[dict[str, str]]:
        downloads = self.browser.downloads
        self.click(f"{selector} button", "Save as CSV")
        [path] = wait_for(lambda: [file for file in downloads.glob("*.csv") if file.stat().st_size])
        with path.open(newline="", encoding="utf-8-sig") as lines:
            rows = list(csv.DictReader(lines))
        path.unlink()
        return rows

    def printed(self) -> list[str]:
        """The text of each sheet."""
        path = self.folder / "report.pdf"
        path.write_bytes(self.browser.print())
        return execute(["pdftotext", "-layout", str(path), "-"]).stdout.split("\f")

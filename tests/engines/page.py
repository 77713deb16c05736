"""The page as these tests see it. Every selector is here."""

from contextlib import suppress

from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from ..harness import wait_until
from ..links import unlink


class Page:
    CONTOURS = ".refined .contourlevel"
    START = ".handle"
    FORMULA_FAULT = ".editor mark"
    PROBLEMS = "#controls .problem:not(:empty)"
    WORKINGS = "#workings tbody td"
    WORKINGS_MATHS = "#workings math"
    QR_CODE = "#share-qr img"
    PREDICTION = ".option"
    RIGHT_ANSWER = ".option.right"
    EXPERIMENT = ".experiment > button"
    TRUE_CLAIMS = ".experiment.active [data-holds=true]"

    def __init__(self, driver, origin):
        self.driver, self.origin = driver, origin

    def open(self, path="/"):
        # By way of another page, since a new fragment alone loads nothing.
        self.driver.get("about:blank")
        self.driver.get(self.origin + path)
        assert self.run("return isSecureContext") is False

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def faults(self):
        return self.run("return sessionStorage.faults ?? ''").splitlines()

    def forget(self):
        self.run("sessionStorage.clear(); localStorage.clear()")

    def screenshot(self, path):
        assert self.driver.save_screenshot(str(path))

    def until(self, condition):
        def met():
            assert not (faults := self.faults()), faults
            with suppress(StaleElementReferenceException):
                return condition()

        return wait_until(met, 30)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.run(script, selector)

    def shown(self, selector, by=By.CSS_SELECTOR):
        """Waits for the first match that can be seen."""
        return self.until(
            lambda: next(
                (each for each in self.driver.find_elements(by, selector) if each.is_displayed()),
                None,
            )
        )

    def field(self, label):
        return self.shown(f'[aria-label="{label}"]')

    def value(self, label):
        return self.field(label).get_property("value")

    def click(self, name):
        self.shown(
            f'//button[@aria-label="{name}" or normalize-space()="{name}"]', By.XPATH
        ).click()

    def choose(self, label, value):
        Select(self.field(label)).select_by_value(value)

    def press(self, *keys):
        """One key after another, to whatever has the focus, so that losing it shows."""
        for key in keys:
            ActionChains(self.driver).send_keys(key).perform()

    def control(self, key):
        ActionChains(self.driver).key_down(Keys.CONTROL).send_keys(key).key_up(
            Keys.CONTROL
        ).perform()

    def retype(self, label, *keys):
        self.field(label).click()
        self.control("a")
        self.press(*keys)

    def drag(self, selector, across, down):
        hand = ActionChains(self.driver, duration=50).click_and_hold(self.shown(selector))
        for _ in range(4):
            hand.move_by_offset(across // 4, down // 4)
        hand.release().perform()

    def paste(self):
        """What Ctrl+V puts in a new field."""
        box = self.run("""const within = document.querySelector("dialog[open]") ?? document.body;
            return within.appendChild(document.createElement("textarea"));""")
        box.click()
        self.control("v")
        text = self.until(lambda: box.get_property("value"))
        self.run("arguments[0].remove()", box)
        return text

    def drawn(self):
        """Waits for the contours, and gives their outlines."""
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.getAttribute('d'))"
        return self.until(lambda: self.run(script, f"{self.CONTOURS} path"))

    def step(self):
        return int(self.texts("#step")[0].partition("/")[0] or 0)

    def answered(self):
        """Waits for the answer to what is entered. It is "current", "held" or "refused"."""
        return self.shown("#playground:not([data-race=waiting])").get_attribute("data-race")

    def paths(self):
        """The picture of the paths played so far."""
        return self.run("return document.querySelector('.trails').toDataURL()")

    def scoreboard(self):
        """The text of each row."""
        return self.run("""return [...document.querySelectorAll("#scoreboard .standing")]
            .map(row => [...row.cells].map(cell => cell.textContent))""")

    def share_status(self):
        """Waits for what the Share dialog has to say."""
        self.until(lambda: self.texts("#share-status")[0] not in ("", "Working…"))
        return self.texts("#share-status")[0]

    def colours(self):
        """The red, green and blue of the page and of its text."""
        return self.run("""const { backgroundColor, color } = getComputedStyle(document.body);
            return [backgroundColor, color].map(each => each.match(/\\d+/g).map(Number))""")

    def fragment(self):
        return self.run("return location.hash")

    def linked(self):
        """The scenario in the address."""
        return unlink(self.fragment())["scenario"]

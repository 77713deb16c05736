"""The page as a test sees it."""

from ..harness import wait_until
from ..links import unlink

# The browser logs these itself, for a refusal or a lost connection.
NETWORK_LOG = "Failed to load resource"
PLOTLY_HINT = "willReadFrequently"


class Screen:
    def __init__(self, page, origin):
        self.page, self.faults, self.requests, self.failed = page, [], [], []
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._heard)
        page.on("request", lambda request: self._asked(request, origin))

    def _heard(self, message):
        if NETWORK_LOG in message.text:
            self.failed.append(message.text)
        elif message.type == "error" or (
            message.type == "warning"
            and "GL Driver" not in message.text
            and PLOTLY_HINT not in message.text
        ):
            self.faults.append(message.text)

    def _asked(self, request, origin):
        self.requests.append(request)
        if not request.url.startswith((origin, "data:", "blob:")):
            self.faults.append(f"requested {request.url}")

    def until(self, condition):
        """Waits while letting the page's events through."""
        return wait_until(lambda: self.page.wait_for_timeout(10) or condition())

    def ready(self):
        # A locator, since an element handle would keep its whole panel in memory.
        self.page.locator(".refined, .scene .gl-container").first.wait_for(state="attached")

    def answered(self):
        """Waits for the answer to what is entered. It is "current", "held" or "refused"."""
        playground = self.page.locator("#playground:not([data-race=waiting])")
        return playground.get_attribute("data-race")

    def state(self, name, expression="value", module="state"):
        """An expression on one of the page's signals."""
        script = f"""async () => {{
            const root = document.querySelector("script[type=module]").src;
            const {{ value }} = (await import(new URL("../core/{module}.js", root))).{name};
            return {expression};
        }}"""
        return self.page.evaluate(script)

    def scenario(self):
        """The scenario of the race on screen."""
        return self.state("race", "value.scenario")

    def losses(self):
        """Each run's final loss."""
        return self.state("race", "value.runs.map((run) => run.loss.at(-1))")

    def linked(self):
        return unlink(self.page.url) if "#" in self.page.url else {}

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def type(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def type_slowly(self, label, text, pause=0):
        """Replaces a field's text key by key, and lets the page answer each key."""
        self.field(label).press("ControlOrMeta+a")
        for letter in text:
            self.page.keyboard.type(letter)
            self.page.wait_for_timeout(pause)
            self.answered()

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def seek(self, step):
        self.page.fill("#scrubber", str(step))

    def step(self):
        return int(self.page.inner_text("#step").split("/")[0])

    def pixels(self, selector=".trails"):
        return self.page.locator(selector).first.evaluate("canvas => canvas.toDataURL()")

    def centre(self, selector):
        box = self.page.locator(selector).first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, begin, across, down, steps=8):
        self.page.mouse.move(*begin)
        self.page.mouse.down()
        self.page.mouse.move(begin[0] + across, begin[1] + down, steps=steps)
        self.page.mouse.up()

    def ranges(self):
        return self.page.evaluate(
            "[...document.querySelectorAll('.panel .ground')].map(p => p.layout && "
            "[p.layout.xaxis.range, p.layout.yaxis.range])"
        )

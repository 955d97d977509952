"""A visitor in a headless Firefox, driven through Marionette."""

import shutil
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from marionette_driver import Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

_TIMEOUT = 300  # seconds, which is enough for the static site to start on a busy machine
_TEXTS = "return [...document.querySelectorAll(arguments[0])].map((element) => element.innerText.trim())"
# Panel draws the editor inside shadow roots, which `querySelector` does not enter.
_FIND = """
    const find = (root) => root.querySelector(arguments[0])
        ?? [...root.querySelectorAll("*")].map((one) => one.shadowRoot && find(one.shadowRoot)).find(Boolean);
    return find(document);
"""
_ERRORS = """
    return Services.console.getMessageArray()
        .filter((one) => one instanceof Ci.nsIScriptError && one.logLevel === one.error)
        .map((one) => [one.sourceName, one.errorMessage])
        .filter(([source]) => /^(blob:)?http:/.test(source));
"""


class Visitor:
    def __init__(self, client):
        self.client = client

    def wait_until(self, condition, message):
        """Gives the first true value of `condition()`."""
        passing = (errors.StaleElementException, errors.ElementNotInteractableException)
        return Wait(self.client, _TIMEOUT, ignored_exceptions=passing).until(lambda _: condition(), message=message)

    def find(self, selector):
        return self.wait_until(lambda: self.client.execute_script(_FIND, [selector]), f"There is no {selector}")

    def texts(self, selector):
        return self.client.execute_script(_TEXTS, [selector])

    def expect(self, selector, *texts):
        """Wait until the elements that match have exactly these texts."""
        self.wait_until(lambda: self.texts(selector) == list(texts), f"{selector} is not {texts}")

    def expect_within(self, selector, text):
        self.wait_until(lambda: text in self.find(selector).text, f"{selector} lacks {text!r}")

    def click(self, selector):
        self.wait_until(lambda: self.find(selector).click() is None, f"{selector} cannot be clicked")

    def type(self, *keys):
        """Press each key in turn, wherever the focus is."""
        self.client.actions.sequence("key", "keyboard").send_keys("".join(keys)).perform()

    def press_with_control(self, key):
        keyboard = self.client.actions.sequence("key", "keyboard")
        keyboard.key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def save_screenshot(self, path):
        path.write_bytes(self.client.screenshot(format="binary", full=False))

    def errors(self):
        """The page's uncaught exceptions. What it logs with `console.error` is not among them."""
        with self.client.using_context(self.client.CONTEXT_CHROME):
            return self.client.execute_script(_ERRORS)


@contextmanager
def visiting():
    """A new visitor with an empty profile, in the Firefox on PATH."""
    binary = shutil.which("firefox") or shutil.which("firefox-esr")
    if binary is None:
        raise RuntimeError("There is no Firefox on PATH. Install one, for example with `apt install firefox-esr`.")
    with TemporaryDirectory() as folder:
        options = {"headless": True, "workspace": folder, "gecko_log": folder, "prefs": {"ui.prefersReducedMotion": 1}}
        client = Marionette(app="fxdesktop", bin=binary, port=0, **options)
        try:
            client.start_session()
            client.set_window_rect(width=1366, height=854)
            yield Visitor(client)
        finally:
            client.cleanup()

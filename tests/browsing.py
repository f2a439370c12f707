"""A device with a real browser, and checks of what is inside its screen."""

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"width": 360, "height": 640}
TELEVISION = {"width": 1920, "height": 1080}

# Each of these gives a list of what is wrong.
_HELPERS = """
    const all = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
    const box = (element) => element.getBoundingClientRect();
    const scrolls = (each) => each.scrollHeight > each.clientHeight + 1 || each.scrollWidth > each.clientWidth + 1;
    const isWithin = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1
        && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
    const screen = new DOMRect(0, 0, innerWidth, innerHeight);
    const faults = [];
    const expect = (selector, fault, holds) => {
        for (const each of all(selector)) if (!holds(each)) faults.push(`${selector} ${fault}: ${each.textContent}`);
    };
"""
_PHONE_CHECK = """
    for (const needed of ["#news p", "#options button, #confirm"]) if (!all(needed).length) faults.push(`no ${needed}`);
    const options = mayScroll ? "#options button:first-child" : "#options button";
    const things = `#news, #rolls .die, .board, #prompt, #decline, ${options}`;
    expect(things, "is off the screen", (each) => isWithin(box(each), screen));
    expect(`html, body, #news, #stage ${mayScroll ? "" : ", #options"}`, "scrolls", (each) => !scrolls(each));
    expect(`#decline, #rolls .die, ${options}`, "is covered", (each) => {
        const { x, y, width, height } = box(each);
        return each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    });
    expect("#dock button, .row .lit", "is small", (each) => Math.min(box(each).width, box(each).height) >= 43.5);
    expect(".board", "is small", (each) => each.getScreenCTM().a >= Math.min(0.2, 240 / each.viewBox.baseVal.width));
    expect("#news, figcaption, button, small", "is tiny", (each) => parseFloat(getComputedStyle(each).fontSize) >= 12);
"""
_TELEVISION_CHECK = """
    expect("#seats > section, #middle, #news, #dock, #lobby > *", "is off the screen", (each) => isWithin(box(each), screen));
    expect("html, body, #stage, #seats > section, #gathering, #seats h2 span, #guests b", "is cut", (each) => !scrolls(each));
    expect(".name", "is broken", (each) => each.getClientRects().length === 1);
    if (all("#seats > section").length !== document.querySelectorAll("#seats > section").length) faults.push("a seat is hidden");
"""
_DOUBLE_TAP = 510  # ms
_NOTE_TAPS = "addEventListener('pointerdown', (tap) => (window.lastTap = tap), true)"
# Waits until a tap in the middle of a box would not be taken for the second of a pair.
_AWAIT_SINGLE_TAP = f"""(box) => new Promise((done) => {{
    const isNear = box && window.lastTap && Math.hypot(box.x + box.width / 2 - lastTap.x, box.y + box.height / 2 - lastTap.y) < 30;
    setTimeout(done, isNear ? lastTap.timeStamp + {_DOUBLE_TAP} - performance.now() : 0);
}})"""
_SETTLED = "#dock:not([aria-disabled]) #options:not([inert]) button"


class Device:
    """A browser of its own, which keeps all that it is sent."""

    def __init__(self, chromium, server, name=None, address=None, **options):
        self.page = chromium.new_page(**{"viewport": PHONE, "reduced_motion": "reduce"} | options)
        self.frames, self.errors, self._requests, self._told = [], [], [], 0
        self.page.set_default_timeout(30_000)
        self.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: self.frames.append(frame)))
        self.page.on("request", lambda request: self._requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("console", lambda line: self.errors.append(line.text) if "Content Security" in line.text else None)
        self.responses = []
        self.page.on("requestfinished", self._keep)
        self.address = address or server.address
        self.page.add_init_script(_NOTE_TAPS)
        self.page.goto(self.address)
        self.page.wait_for_selector("#status:not(:empty)")
        if name:
            self.press(f"Play as {name}")
            self.page.wait_for_selector("body.seated")

    def _keep(self, request):
        """The page's own files are the same for everyone, and slow to fetch back from the browser."""
        if request.method == "POST" or request.resource_type == "document":
            self.responses.append(request.response().text())

    def close(self):
        self.page.remove_listener("requestfinished", self._keep)
        self.page.context.close()
        assert all(url.startswith((self.address.partition("#")[0], "blob:")) for url in self._requests)

    def press(self, *names):
        for name in names:
            within = self.page.locator("dialog[open]") if self.page.locator("dialog[open]").count() else self.page
            button = within.get_by_role("button", name=name, exact=True)
            button.wait_for()
            self.tap(button)

    def tap(self, button):
        """Waits, if need be, until the page would not take this for the second half of a double tap."""
        self.page.evaluate(_AWAIT_SINGLE_TAP, button.bounding_box())
        button.click()

    def await_story(self, lines):
        self.page.wait_for_selector(f"#story p:nth-child({lines})", state="attached")

    def story_since_last_choice(self):
        lines = self.page.locator("#story p").all_text_contents()
        told, self._told = lines[self._told :], len(lines)
        return told

    def offered(self):
        return self.page.locator("#options button")

    def await_choice_or_end(self):
        """Gives whether there is a choice, once it answers to taps."""
        self.page.wait_for_selector(f"{_SETTLED}:visible, #ending:visible")
        return not self.page.locator("#ending").is_visible()

    def choose(self, label):
        """By its button, and by any that it is behind."""
        while True:
            self.await_choice_or_end()
            names = self.offered().evaluate_all("(buttons) => buttons.map((each) => each.ariaLabel)")
            name = label if label in names else next(each for each in names if f"{label} ".startswith(f"{each[:-1]} "))
            self.tap(self.offered().nth(names.index(name)))
            if name == label:
                return

    def choose_at_random(self, rng, may_scroll=False):
        """Checks the screen at each step of the way."""
        while True:
            picked = self.offered().nth(rng.randrange(self.offered().count()))
            is_move = "move" in picked.get_attribute("class")
            self.tap(picked)
            if is_move:
                return
            self.check_screen(may_scroll)
            self.await_choice_or_end()

    def check_screen(self, may_scroll=False):
        """The news, the dice, the board and the options are all in sight, and large enough."""
        faults = self.page.evaluate(f"(mayScroll) => {{ {_HELPERS} {_PHONE_CHECK} return faults; }}", may_scroll)
        assert not faults, faults

    def check_television(self):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        faults = self.page.evaluate(f"() => {{ {_HELPERS} {_TELEVISION_CHECK} return faults; }}")
        assert not faults, faults

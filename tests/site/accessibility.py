"""Run axe on a page."""

from tests.site.course import NODE_MODULES

# The rules whose outcome a theme or a width can change.
RULES_OF_LOOKS = ("color-contrast", "link-in-text-block", "scrollable-region-focusable")

# Contrast is slow to measure, so it is measured once for each look that text has on the page:
# each chain of tags, classes and styles. MathJax's glyphs take the colour of their paragraph.
RUN_AXE = """async ([scope, rules]) => {
    const look = (at) =>
        at ? [at.tagName, at.classList, at.style.color, look(at.parentElement)].join() : "";
    const hasText = (at) => [...at.childNodes].some((node) => /\\w\\w/.test(node.nodeValue ?? ""));
    const seen = new Set();
    for (const element of document.body.querySelectorAll("*")) {
        const isShown = hasText(element) && element.checkVisibility();
        const isNew = isShown && seen.size < seen.add(look(element)).size;
        element.toggleAttribute("data-sample", isNew);
    }
    axe.configure({ rules: [{ id: "color-contrast", selector: "[data-sample]" }] });
    const options = { resultTypes: ["violations"], ...(rules && { runOnly: rules }) };
    const { violations } = await axe.run({ include: [scope], exclude: ["mjx-math"] }, options);
    return violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
}"""


def violations(page, scope="html", rules=None):
    if page.evaluate("window.axe === undefined"):
        # Not as a script of the page's own, which its policy may forbid.
        page.evaluate((NODE_MODULES / "axe-core" / "axe.min.js").read_text("utf-8") + ";0")
    return page.evaluate(RUN_AXE, [scope, rules])


def set_theme(page, theme):
    page.emulate_media(color_scheme=theme)
    page.wait_for_selector(f'html[data-theme="{theme}"]')
    # Colours and sidebars glide, and axe would measure them halfway.
    page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")

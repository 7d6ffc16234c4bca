from contextlib import ExitStack

import pytest

from tests.browser import browser, offline_page  # noqa: F401
from tests.marking.markers import Marker


@pytest.fixture
def marker(browser):  # noqa: F811
    """Opens an address in a browser profile of its own, under a marker's name."""
    with ExitStack() as stack:
        errors = []

        def open_(address, name=None, **options):
            page = stack.enter_context(offline_page(browser, **options))
            page.on("pageerror", lambda error: errors.append(error.stack))
            return Marker(page, address, name)

        yield open_
        assert errors == []

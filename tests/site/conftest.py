import pytest

from tests.browser import browser, page, unavailable  # noqa: F401
from tests.site.serving import serve


@pytest.fixture(scope="session")
def site_url(site):
    if not (site / "_static" / "vendor").exists():
        unavailable("This site was built without npm, so it needs a CDN. Install npm and rebuild.")
    with serve(site) as url:
        yield url

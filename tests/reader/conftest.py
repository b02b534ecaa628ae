from browser import browser, report  # noqa: F401

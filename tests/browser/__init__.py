"""A package, so that Playwright's event loop ends with the last of these tests."""

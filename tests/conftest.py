def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no core waits for them at the end."""
    items.sort(key=lambda item: item.get_closest_marker("environments") is None)

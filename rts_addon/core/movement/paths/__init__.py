"""Path requests and path following for single units, within a search budget."""

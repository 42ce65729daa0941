"""The state that the systems share: the unit table, statuses, stock, queued orders and perception."""

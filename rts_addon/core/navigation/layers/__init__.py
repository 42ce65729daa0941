"""Navigation on floors above floors: a planar map for each layer, and the queries and routes across them."""

"""Path searches: A* on the navigation mesh, string pulling, reachability and disc bypass."""

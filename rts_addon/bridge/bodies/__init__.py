"""The moving parts of vehicles and towers: finds wheels and turrets in a model, and turns them."""

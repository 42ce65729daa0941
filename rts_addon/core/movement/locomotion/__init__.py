"""What bodies other than discs on legs add to steering: capsules, vehicles, flight, and their heights."""

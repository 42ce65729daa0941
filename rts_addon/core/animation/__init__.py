"""The state machines that choose what each unit shows."""

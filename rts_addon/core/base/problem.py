"""`Problem`, the one exception type for errors that are reported to the user."""


class Problem(Exception):
    """An error that the user can correct. It names the object or key at fault, and the remedy."""

    def __init__(self, subject: str, fault: str, remedy: str = "") -> None:
        super().__init__(subject, fault, remedy)
        self.subject = subject
        self.fault = fault
        self.remedy = remedy

    def __str__(self) -> str:
        named = f"{self.subject}: {self.fault}" if self.subject else self.fault
        return f"{named}. {self.remedy}." if self.remedy else f"{named}."

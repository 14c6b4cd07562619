"""A line of the table that the benchmark and the soak print."""

from dataclasses import dataclass


@dataclass
class Row:
    """One figure. Without a bound it is only reported, and without a value it could not be measured."""

    subject: str
    measure: str
    value: float | None
    at_most: float | None = None
    at_least: float | None = None

    @property
    def missed(self) -> bool:
        if self.value is None:
            return self.at_most is not None or self.at_least is not None
        too_high = self.at_most is not None and self.value > self.at_most
        return too_high or (self.at_least is not None and self.value < self.at_least)

    def __str__(self) -> str:
        bounds = (("at most", self.at_most), ("at least", self.at_least))
        target = ", ".join(f"{words} {round(bound, 3):g}" for words, bound in bounds if bound is not None)
        result = "not measured" if self.value is None else f"{round(self.value, 3 if self.value < 2 else 2):g}"
        verdict = "MISSED" if self.missed else "met" if target else ""
        return f"| {self.subject} | {self.measure} | {target} | {result} | {verdict} |"

"""How a language says numbers."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class NumberWords:
    """The first of several phrases is the usual one."""

    small: dict[int, list[str]] = field(default_factory=dict)  # a number below 100 that is not here is tens, then units
    scales: dict[int, list[str]] = field(default_factory=dict)  # each is said after its count
    one_before_scale: list[str] = field(default_factory=list)  # "a" hundred
    joiners: list[str] = field(default_factory=list)  # hundred "and" five
    minus: list[str] = field(default_factory=list)
    counts: dict[int, list[str]] = field(default_factory=dict)  # more phrases for a whole number or a scale's count
    digits: dict[int, list[str]] = field(default_factory=dict)  # more phrases for a digit, where numerals are read so
    # Said after a scale when the next place is empty. A lone digit without it fills that place: 一百五 is 150.
    empty_place: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        tables = [self.small, self.scales, self.counts, self.digits]
        lists = [phrases for table in tables for phrases in table.values()]
        lists += [self.one_before_scale, self.joiners, self.minus, self.empty_place]
        if not all(isinstance(phrase, str) for phrases in lists for phrase in phrases):
            raise ValueError("number words must be lists of text")
        if not all(isinstance(scale, int) and scale >= 10 for scale in self.scales):
            raise ValueError("the scales of numbers must be whole numbers from 10 up")
        if not all(isinstance(number, int) for number in [*self.counts, *self.digits]):
            raise ValueError("counts and digits must be listed by whole numbers")

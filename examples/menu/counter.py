"""A fast-food counter. It reads the whole order back after each change, and sends it to the kitchen at the end.

Run it beside: myna serve -g examples/menu/menu.yaml
"""

import csv
import sys
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from dialogue import Dialogue, Turn
from myna_client import Event

with Path(__file__).with_name("menu.csv").open(encoding="utf-8-sig", newline="") as file:
    MENU = {row["value"]: row for row in csv.DictReader(file)}
SURCHARGES = {"small": Decimal("-0.30"), "large": Decimal("0.50"), "extra cheese": Decimal("0.40")}
MOST_LINES = 10  # a reply holds 500 characters
OPENING = Turn("")  # the kiosk page greets

type Line = dict[str, Any]


def _price(line: Line) -> Decimal:
    extras = sum(SURCHARGES.get(line.get(part, ""), 0) for part in ("size", "extra"))
    return line.get("count", 1) * (Decimal(MENU[line["item"]]["pounds"]) + extras)


def _words(line: Line) -> str:
    parts = line.get("count"), line.get("size"), MENU[line["item"]]["name"], "extra" in line and f"({line['extra']})"
    return " ".join(str(part) for part in parts if part)


def _lines(value: Line | list[Line]) -> list[Line]:
    return value if isinstance(value, list) else [value]


def _listed(order: list[Line]) -> str:
    return ", ".join(map(_words, order))


def send_to_kitchen(order: list[Line]) -> None:
    print(f"to the kitchen: {_listed(order)}", flush=True)


def _read_back(order: list[Line], question: str = "Anything else?") -> Turn:
    if not order:
        return Turn("Your order is empty. What would you like?")
    return Turn(f"{_listed(order)}: £{sum(map(_price, order))}. {question}", order)


def respond(turn: Turn, result: Event) -> Turn | None:
    """The state is the order."""
    order, slots, question = turn.state or [], result["slots"], result.get("question")
    check = (
        "Is that what you said? If not, say: take off, and its name." if result.get("doubtful") else "Anything else?"
    )
    match result["intent"]:
        case "order" if len(order) + len(_lines(slots["line"])) > MOST_LINES:
            return Turn("Please take so large an order to the till.", order)
        case "order":
            return _read_back(order + _lines(slots["line"]), check)
        case "change" if order:
            return _read_back([*order[:-1], order[-1] | slots])
        case "remove" if any(line["item"] == slots["item"] for line in order):
            last = max(at for at, line in enumerate(order) if line["item"] == slots["item"])
            return _read_back(order[:last] + order[last + 1 :])
        case "remove":
            return Turn(f"Your order has no {MENU[slots['item']]['name']}.", order)
        case "price":
            return Turn(f"The price of the {_words(slots)} is £{_price(slots)}.", order)
        case "pay" if order:
            total = sum(map(_price, order))
            return Turn(f"Thank you. Please pay £{total} at the till.", action=partial(send_to_kitchen, order))
        case "change" | "pay" | "start_again":
            return _read_back([])
    if question and question["slot"] == "line" and result["reason"] == "ambiguous" and len(question["rivals"]) > 1:
        rivals = [_listed(_lines(each)) for each in question["rivals"][:2]]
        return Turn(f"Was that {' or '.join(rivals)}? Please say it again.", order)
    return None


if __name__ == "__main__":
    Dialogue(respond, OPENING).run()

"""Mandarin lessons, the drill, and the record of progress. The daemon and `myna practice` share them."""
